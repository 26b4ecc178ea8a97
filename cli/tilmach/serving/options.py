"""The options of `tilmach serve` and its services."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from tilmach.commands.options import State
from tilmach_common import limits


def _port(text: str) -> Any:
    return typer.Option(min=0, max=65535, metavar="PORT", help=text)


def _path(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@dataclass(frozen=True)
class Listening:
    """Where a service listens, and how many calls it takes."""

    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1"
    port: Annotated[int, _port("For gRPC; 0 takes a free one.")] = 50051
    health_port: Annotated[int | None, _port("For gRPC health alone, without TLS.")] = None
    metrics_port: Annotated[int | None, _port("For Prometheus.")] = None
    max_calls: Annotated[
        int, typer.Option(min=1, help="gRPC calls that may work or wait at once.")
    ] = limits.MAX_CONCURRENT_CALLS


MutualTls = Annotated[
    Path | None, _path("FOLDER", "tls.crt, tls.key and ca.crt, for mutual TLS between services.")
]


@dataclass(frozen=True)
class ServiceOptions(Listening):
    """The options of every service but the gateway."""

    mtls: MutualTls = None


@dataclass(frozen=True)
class GatewayOptions(Listening):
    """The gateway's options, which `tilmach serve` passes on to it."""

    http_port: Annotated[int, _port("For HTTP; 0 takes a free one.")] = 5000
    tls: Annotated[Path | None, _path("FOLDER", "tls.crt and tls.key, for gRPC and HTTPS.")] = None
    api_keys: Annotated[Path | None, _path("FILE", "Callers need one of these keys.")] = None
    limited_keys: Annotated[
        Path | None, _path("FILE", "Keys for only some memories, or only for translating; TOML.")
    ] = None
    rate_limit: Annotated[int, typer.Option(min=1, help="Calls a minute with one key.")] = (
        limits.MAX_CALLS_A_MINUTE
    )
    glossary: Annotated[
        list[str] | None, _path("[PAIR@]FILE", "Terms; read again when it changes.")
    ] = None
    examples: Annotated[Path | None, _path("FILE", "Sentences for the web page.")] = None
    state: State = None
    rescoring_seconds: Annotated[
        float, typer.Option(min=0.001, help="How long to wait for a neural model's scores.")
    ] = 10.0
    attempt_seconds: Annotated[
        float, typer.Option(min=0.001, help="How long to wait before asking another replica.")
    ] = 30.0

    def arguments(self) -> Iterator[str]:
        """All but the state, whose password anyone could read among a process's arguments."""
        for name, value in vars(self).items():
            if value is not None and name != "state":
                for each in value if isinstance(value, list) else [value]:
                    yield f"--{name.replace('_', '-')}={each}"


def _replicas(form: str, text: str) -> Any:
    return typer.Option(metavar=form, help=f"{text} List or repeat it for replicas.")


@dataclass(frozen=True)
class Links:
    """How a gateway reaches its services."""

    services: Annotated[
        str | None,
        _path("PATTERN", "Where each one not named below is, such as {service}:50051."),
    ] = None
    segmenter: Annotated[list[str] | None, _replicas("[PAIR@]HOST:PORT", "The segmenter.")] = None
    decoder: Annotated[
        list[str] | None, _replicas("[PAIR@]SYSTEM=HOST:PORT", "A system's decoder.")
    ] = None
    combiner: Annotated[list[str] | None, _replicas("[PAIR@]HOST:PORT", "The combiner.")] = None
    lm: Annotated[list[str] | None, _replicas("HOST:PORT", "The neural language models.")] = None
    recognizer: Annotated[list[str] | None, _replicas("[PAIR@]HOST:PORT", "The recognizer.")] = None
    mtls: MutualTls = None
