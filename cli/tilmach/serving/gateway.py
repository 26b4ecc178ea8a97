"""Turns the options of `tilmach serve gateway` into a running gateway."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from tilmach.client import API_KEY_VARIABLE
from tilmach.console import say
from tilmach.glossary_file import read_glossary
from tilmach.serving import standalone
from tilmach.serving.gateway_options import GatewayOptions, by_pair, load_manifests
from tilmach_common.errors import InvalidInputError
from tilmach_common.lines import read_lines
from tilmach_common.manifest import LM, Manifest
from tilmach_common.server import Address
from tilmach_gateway.api_keys import ApiKeys
from tilmach_gateway.corrections import Corrections, default_state
from tilmach_gateway.http.guard import is_loopback
from tilmach_gateway.http.site import Site
from tilmach_gateway.memory import Memory
from tilmach_gateway.pair import PairTranslator
from tilmach_gateway.remote import PairAddresses, RemoteServices
from tilmach_gateway.server import run_gateway
from tilmach_gateway.service import CONTRACT, TranslatorService
from tilmach_gateway.terminology import GlossaryFile

_MOST_EXAMPLES = 200


@dataclass(frozen=True)
class ServiceOptions:
    """As the user wrote them, each perhaps with its pair."""

    segmenters: Sequence[str]
    decoders: Sequence[str]
    combiners: Sequence[str]
    lm: str | None


def serve_gateway(
    models: Sequence[Path], found_at: ServiceOptions, options: GatewayOptions
) -> None:
    manifests = load_manifests(models)
    addresses = _addresses(manifests, found_at)
    glossaries = _glossaries(manifests, options.glossaries)
    memories = dict(zip(manifests, map(Memory.load, models), strict=True))
    corrections, keys = (
        Corrections(options.state or default_state(models[0])),
        _keys(options.api_keys),
    )
    lines = filter(None, map(str.strip, read_lines(options.examples))) if options.examples else ()
    examples = list(islice(lines, _MOST_EXAMPLES))

    async def run() -> None:
        services = RemoteServices(addresses, found_at.lm, options.rescoring_seconds)
        pairs = []
        for pair, manifest in manifests.items():
            systems = {s: g for s, g in manifest.systems.items() if s in addresses[pair].decoders}
            parts = services.backends[pair], memories[pair], corrections, glossaries.get(pair)
            pairs.append(PairTranslator(replace(manifest, systems=systems), *parts))
        server = standalone.create_server(CONTRACT, Address(options.host, options.port), keys.check)
        site = Site(
            TranslatorService(pairs),
            services,
            corrections,
            keys,
            examples,
            loopback=is_loopback(options.host),
            serving=lambda: server.serving,
        )
        http = Address(options.host, options.http_port)
        await run_gateway(
            server, http, site, lambda at: standalone.announce(grpc=server.address, http=at)
        )

    asyncio.run(run())


def _addresses(
    manifests: Mapping[str, Manifest], given: ServiceOptions
) -> dict[str, PairAddresses]:
    segmenters = by_pair("--segmenter", given.segmenters, manifests)
    combiners = by_pair("--combiner", given.combiners, manifests)
    all_decoders, addresses = by_pair("--decoder", given.decoders, manifests), {}
    for pair, manifest in manifests.items():
        decoders = dict(option.partition("=")[::2] for option in all_decoders[pair])
        if not (decoders and decoders.keys() <= manifest.systems.keys() and all(decoders.values())):
            wanted = " ".join(f"--decoder {system}=HOST:PORT" for system in manifest.systems)
            raise InvalidInputError(f"this model needs {wanted}")
        if not (segmenters[pair] and combiners[pair]):
            raise InvalidInputError(f"{pair} needs a --segmenter and a --combiner")
        for system in manifest.systems.keys() - decoders.keys():
            say(f"warning: there is no --decoder for {system}, so the others vote without it")
        if manifest.files(LM) and not given.lm:
            say("warning: there is no --lm, so translations are not rescored by it")
        addresses[pair] = PairAddresses(segmenters[pair][-1], decoders, combiners[pair][-1])
    return addresses


def _glossaries(manifests: Mapping[str, Manifest], given: Sequence[str]) -> dict[str, GlossaryFile]:
    files = {}
    for pair, names in by_pair("--glossary", given, manifests).items():
        if len(names) > 1:
            raise InvalidInputError(f"{pair} can have only one --glossary")
        for path in map(Path, names):
            languages = manifests[pair].source_language, manifests[pair].target_language
            files[pair] = GlossaryFile(path, partial(read_glossary, path, *languages))
            files[pair].read()  # so that a bad one stops the start
    return files


def _keys(path: Path | None) -> ApiKeys:
    keys = ApiKeys(read_lines(path) if path else [os.environ.get(API_KEY_VARIABLE, "")])
    if path and not keys:
        raise InvalidInputError(f"{path} has no keys")
    return keys
