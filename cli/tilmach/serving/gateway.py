"""Turns the options of `tilmach serve gateway` into a running gateway."""

import asyncio
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import uvloop

from tilmach.serving import standalone
from tilmach.serving.access import load_keys
from tilmach.serving.addresses import find_services
from tilmach.serving.options import GatewayOptions, Links
from tilmach.serving.orders import DRAINED, MOVED, Lineup
from tilmach.serving.pairs import by_pair, load_manifests
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, TilmachError
from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.media import RECOGNIZER
from tilmach_common.model.content import Negations
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.model.stored_memory import load_entries
from tilmach_common.rpc.address import Address
from tilmach_common.rpc.handlers import Entry
from tilmach_common.rpc.observability.logs import log_fault
from tilmach_common.rpc.server import ServerSettings
from tilmach_common.rpc.tls import Certificates
from tilmach_common.text.lines import read_lines
from tilmach_formats.glossary import read_glossary
from tilmach_gateway.api.http.downloads import Downloads
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.api.server import run_gateway
from tilmach_gateway.api.service import CONTRACTS
from tilmach_gateway.api.switch import ModelSet, ModelSwitch
from tilmach_gateway.backends.protocols import COMBINER, GATEWAY, SEGMENTER
from tilmach_gateway.backends.remote import RemoteServices
from tilmach_gateway.backends.replicas import Dialling
from tilmach_gateway.glossary.watcher import GlossaryFile
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.state import find_state
from tilmach_gateway.translate.translator import PairTranslator

_MOST_EXAMPLES = 200
_CONNECTION_SECONDS = 300
_LEARNING_SECONDS = 10.0  # that a call waits while a new model analyses the stored corrections


def serve_gateway(
    models: Sequence[Path], links: Links, options: GatewayOptions, *, supervised: bool = False
) -> None:
    """If it is `supervised`, its models and links come as lineups on standard input."""
    keys = load_keys(options)
    if supervised:
        models, states, links = _read_lineup(sys.stdin.readline())
    else:
        states = [find_state(model, options.state, served_with=models) for model in models]
    lines = filter(None, map(str.strip, read_lines(options.examples))) if options.examples else ()
    examples = list(islice(lines, _MOST_EXAMPLES))
    settings = ServerSettings(
        Address(options.host, options.port),
        Certificates.load(options.tls, mutual=False) if options.tls else None,
        options.health_port,
        connection_seconds=_CONNECTION_SECONDS,
        entry=Entry(keys.check, options.max_calls, limits.MAX_REQUEST_BYTES, limits.MAX_READS),
    )
    stores = {state: Corrections(state) for state in states}
    corrections = [stores[state] for state in states]

    async def change_models(switch: ModelSwitch, orders: asyncio.Queue[str]) -> None:
        while True:
            models, _, links = _read_lineup(await orders.get())
            try:
                new = await _open_models(models, links, corrections, options)
                await switch.move_to(new, lambda: print(MOVED, flush=True))
                answer = DRAINED
            except (TilmachError, OSError) as error:
                answer = " ".join(str(error).split())
            except Exception as error:  # the old models must go on, whatever the new one holds
                log_fault(error)
                answer = f"loading the new one raised {type(error).__name__}"
            print(answer, flush=True)

    async def run() -> None:
        server = standalone.create_server(GATEWAY, CONTRACTS, settings, options.metrics_port)
        for store in stores.values():
            await asyncio.to_thread(store.is_readable)  # so that the log says at once if it is not
        switch = ModelSwitch(await _open_models(models, links, corrections, options))
        orders: asyncio.Queue[str] = asyncio.Queue()
        standalone.follow_orders(orders.put_nowait, on_orphaned=server.stop)
        changing = asyncio.create_task(change_models(switch, orders))
        try:
            await run_gateway(
                server,
                Address(options.host, options.http_port),
                settings.certificates,
                Site(switch, keys, examples, server, Downloads(corrections[0].database)),
                lambda http: standalone.announce(**server.addresses, http=http),
            )
        finally:
            changing.cancel()

    uvloop.run(run())


def _read_lineup(line: str) -> tuple[list[Path], list[str], Links]:
    lineup = Lineup.parse(line)
    named = lineup.links.get
    links = Links(
        None, named(SEGMENTER), named("decoder"), named(COMBINER), named(LM), named(RECOGNIZER)
    )
    return list(map(Path, lineup.models)), lineup.states, links


async def _open_models(
    models: Sequence[Path],
    links: Links,
    corrections: Sequence[Corrections],
    options: GatewayOptions,
) -> ModelSet:
    manifests = load_manifests(models)
    addresses, lm = find_services(manifests, links)
    glossaries = _glossaries(manifests, options.glossary or ())
    credentials = Certificates.load(links.mtls, mutual=True).for_client() if links.mtls else None
    dialling = Dialling(credentials, options.attempt_seconds)
    services = RemoteServices(addresses, lm, dialling, options.rescoring_seconds)

    def load() -> ModelSet:
        pairs, samples = [], []
        for model, found, store in zip(models, addresses, corrections, strict=True):
            manifest, entries = found.manifest, load_entries(model)
            systems = {name: manifest.systems[name] for name in found.decoders}
            pair = PairTranslator(
                replace(manifest, systems=systems),
                services.backends[manifest.pair],
                folder=model,
                entries=entries,
                corrections=store,
                examples=TrainedExamples.of_model(model),
                learning_seconds=_LEARNING_SECONDS,
                negation=Negations.of_model(model).target,
                glossary=glossaries.get(manifest.pair),
            )
            pairs.append(pair)
            samples.append(entries[0].source if entries else "a")
        return ModelSet(pairs, services, samples)

    try:
        return await asyncio.to_thread(load)  # so that calls to the old models go on
    except BaseException:
        await services.close()
        raise


def _glossaries(manifests: Mapping[str, Manifest], given: Sequence[str]) -> dict[str, GlossaryFile]:
    files = {}
    for pair, names in by_pair("--glossary", given, manifests).items():
        if len(names) > 1:
            raise InvalidInputError(f"{pair} can have only one --glossary")
        for path in map(Path, names):
            languages = manifests[pair].source_language, manifests[pair].target_language
            files[pair] = GlossaryFile(path, partial(read_glossary, path, *languages))
    return files
