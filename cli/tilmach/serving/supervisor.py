"""Runs each service of the models as a process, and changes to a new model when one appears."""

import asyncio
import contextlib
import signal
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tilmach.client import TLS_SCHEME
from tilmach.serving.access import load_keys
from tilmach.serving.child import Child
from tilmach.serving.model_folder import ModelFolder, Version
from tilmach.serving.options import GatewayOptions
from tilmach.serving.orders import MOVED, Lineup
from tilmach.serving.pairs import by_pair, load_manifests
from tilmach.serving.services import own_services
from tilmach.serving.snapshots import Snapshots
from tilmach.serving.standalone import announce
from tilmach_common.console import say
from tilmach_common.errors import ModelError, TilmachError, UnavailableError
from tilmach_common.media import RECOGNIZER
from tilmach_common.model.manifest import LM, Manifest, directions
from tilmach_gateway.backends.protocols import GATEWAY

_POLL_SECONDS = 1.0
_LOADING_SECONDS = 600.0  # after which a new model's services count as hung

Versions = Mapping[ModelFolder, Version]


class _Service(NamedTuple):
    """Its words name its model's copy, so a new model makes a service that is not equal."""

    name: str
    words: tuple[str, ...]  # after `tilmach serve`
    link: str  # the gateway's option, less the address


def supervise(models: Sequence[Path], lms: Sequence[Path], options: GatewayOptions) -> None:
    """Serves until a signal comes. `lms` are language models that stand on their own."""
    from tilmach_gateway.memory.corrections import Corrections
    from tilmach_gateway.memory.state import named_state

    # To refuse bad keys or a bad URL at once, and not when every model has loaded.
    load_keys(options)
    if state := named_state(options.state):
        Corrections(state)
    with Snapshots() as snapshots:
        asyncio.run(_Supervisor(models, lms, options, snapshots).run())


def _pairs_of(models: Sequence[Path]) -> list[str]:
    return list(load_manifests([each for model in models for each in directions(model)]))


class _Supervisor:
    def __init__(
        self,
        models: Sequence[Path],
        lms: Sequence[Path],
        options: GatewayOptions,
        snapshots: Snapshots,
    ) -> None:
        self._options, self._pairs = options, _pairs_of(models)
        glossaries = by_pair("--glossary", options.glossary or (), self._pairs)
        glossary_files = [Path(name) for names in glossaries.values() for name in names]
        self._models = [ModelFolder(path, snapshots, glossary_files) for path in models]
        self._lms = [ModelFolder(path, snapshots) for path in lms]
        self._served: Versions = {}
        self._states: list[str] = []
        self._children: dict[_Service, Child] = {}
        self._metrics_ports: dict[str, int] = {}  # by name, which keeps its port across models
        named = (f"--model={model}" for model in models)
        self._gateway = Child(GATEWAY, [GATEWAY, "--supervised", *named, *options.arguments()])

    async def run(self) -> None:
        serving = asyncio.create_task(self._serve())
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # under nohup
                asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
        try:
            with contextlib.suppress(asyncio.CancelledError):
                await serving
        finally:
            await self._gateway.stop()  # first, because its last calls still need the others
            await self._stop_all_but(())

    async def _serve(self) -> None:
        folders = (*self._models, *self._lms)
        self._served = {each: await asyncio.to_thread(each.first_version) for each in folders}
        self._states = [self._open_state(folder) for folder in self._models]
        await self._start(self._services(self._served))
        self._gateway.first_order = self._lineup(self._served)
        await self._gateway.start()
        public = self._gateway.addresses
        announce(**public)
        web, scheme = ("https", TLS_SCHEME) if self._options.tls else ("http", "")
        say(
            f"Translating {', '.join(self._pairs)}. Ctrl-C stops the services. Open "
            f"{web}://{public['http']}/ or try: tilmach translate --server {scheme}{public['grpc']}"
        )
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for folder in filter(ModelFolder.has_news, folders):
                await self._consider(folder)

    async def _consider(self, folder: ModelFolder) -> None:
        """Changes to the model that is now in the folder or, if anything fails, keeps the old."""
        old, new = self._served[folder], None
        try:
            if new := await asyncio.to_thread(folder.next_version, old):
                await self._change(folder, new)
        except (TilmachError, OSError) as error:
            reason = str(error) or f"the new services took over {_LOADING_SECONDS:g} seconds"
            folder.report(f"still serving model {old.manifest.model_id}, because {reason}")
        if new:
            await self._stop_all_but(self._services(self._served))
            await asyncio.to_thread(folder.discard, old if self._served[folder] is new else new)

    async def _change(self, folder: ModelFolder, new: Version) -> None:
        """Returns when the gateway has no more use for the old services."""
        old, versions = self._served[folder].manifest, {**self._served, folder: new}
        if folder in self._models:
            now, before = (" and ".join(_pairs_of([v.folder])) for v in (new, self._served[folder]))
            if now != before:
                raise ModelError(f"the new one translates {now}, not {before}")
            self._open_state(folder)  # takes in any corrections that came with it
        async with asyncio.timeout(_LOADING_SECONDS):
            await self._start(self._services(versions))
        lineup = self._lineup(versions)
        answers = await self._gateway.order(lineup)
        if (answer := (await answers.readline()).decode().strip()) != MOVED:
            raise UnavailableError(answer or "the gateway ended while it was loading the new one")
        self._served, self._gateway.first_order = versions, lineup
        folder.report(f"now serving model {new.manifest.model_id} in place of {old.model_id}")
        await answers.readline()

    async def _start(self, services: Iterable[_Service]) -> None:
        """Starts, side by side, those that are not running, and returns when all are ready."""
        running, new = {service.name for service in self._children}, []
        # The recognizer comes last, so that it moves no other service's port for metrics.
        wanted = set(services) - self._children.keys()
        for service in sorted(wanted, key=lambda each: (each.words[0] == RECOGNIZER, each)):
            words = [*service.words, "--port=0"]
            if (port := self._metrics_port(service.name)) and service.name not in running:
                words.append(f"--metrics-port={port}")
            self._children[service] = child = Child(service.name, words)
            new.append(child)
        # All are waited for, so that every service that fails has said why.
        for failure in await asyncio.gather(*(c.start() for c in new), return_exceptions=True):
            if failure:
                raise failure

    async def _stop_all_but(self, wanted: Collection[_Service]) -> None:
        unwanted = self._children.keys() - set(wanted)
        await asyncio.gather(*(self._children[service].stop() for service in unwanted))
        self._children = {service: self._children[service] for service in wanted}
        for child in self._children.values():
            if port := self._metrics_port(child.name):
                child.serve_metrics(port)

    def _metrics_port(self, name: str) -> int | None:
        if not (first := self._options.metrics_port):
            return None
        return self._metrics_ports.setdefault(name, first + 1 + len(self._metrics_ports))

    def _services(self, versions: Versions) -> list[_Service]:
        services, scorers = [], []
        for version in (versions[folder] for folder in self._models):
            for model in directions(version.folder):
                manifest = Manifest.load(model)
                prefix = f"{manifest.pair}/" if len(self._pairs) > 1 else ""
                for name, (words, link) in own_services(model, manifest).items():
                    services.append(_Service(prefix + name, tuple(words), link))
                if manifest.files(LM):
                    scorers.append(model)
        if scorers := scorers + [versions[folder].folder for folder in self._lms]:
            named = (f"--model={model}" for model in scorers)
            services.append(_Service(LM, (LM, *named), "--lm="))
        return services

    def _lineup(self, versions: Versions) -> Lineup:
        links: dict[str, list[str]] = {}
        for service in self._services(versions):
            option, _, start = service.link.removeprefix("--").partition("=")
            links.setdefault(option, []).append(start + self._children[service].addresses["grpc"])
        states = {
            str(model): state
            for folder, state in zip(self._models, self._states, strict=True)
            for model in directions(versions[folder].folder)
        }
        return Lineup(list(states), list(states.values()), links)

    def _open_state(self, folder: ModelFolder) -> str:
        """Corrections belong to the name that the operator gave, and never to a copy."""
        from tilmach_gateway.memory.state import find_state

        served = [each.path for each in self._models]
        return find_state(folder.path, self._options.state, served_with=served)
