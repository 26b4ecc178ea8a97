"""Turns the options of `tilmach serve gateway` into a running gateway."""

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
from tilmach.serving.pairs import by_pair, load_manifests
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.content import Negations
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.memory import load_entries
from tilmach_common.rpc.address import Address
from tilmach_common.rpc.handlers import Entry
from tilmach_common.rpc.server import ServerSettings
from tilmach_common.rpc.tls import Certificates
from tilmach_common.text.lines import read_lines
from tilmach_formats.glossary import read_glossary
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.api.server import run_gateway
from tilmach_gateway.api.service import CONTRACT, TranslatorService
from tilmach_gateway.backends.protocols import GATEWAY
from tilmach_gateway.backends.remote import RemoteServices
from tilmach_gateway.backends.replicas import Dialling
from tilmach_gateway.glossary.loading import GlossaryFile
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.state import open_corrections
from tilmach_gateway.translate.translator import PairTranslator

_MOST_EXAMPLES = 200
_CONNECTION_SECONDS = 300


def serve_gateway(models: Sequence[Path], links: Links, options: GatewayOptions) -> None:
    keys, manifests = load_keys(options), load_manifests(models)
    addresses, lm = find_services(manifests, links)
    glossaries = _glossaries(manifests, options.glossary or ())
    entries = list(map(load_entries, models))
    negations = [Negations.of_model(model).target for model in models]
    if options.state:
        corrections = [Corrections(options.state)] * len(models)
    else:
        corrections = [open_corrections(model, served_with=models) for model in models]
    lines = filter(None, map(str.strip, read_lines(options.examples))) if options.examples else ()
    examples = list(islice(lines, _MOST_EXAMPLES))
    credentials = Certificates.load(links.mtls, mutual=True).for_client() if links.mtls else None
    dialling = Dialling(credentials, options.attempt_seconds)
    settings = ServerSettings(
        Address(options.host, options.port),
        Certificates.load(options.tls, mutual=False) if options.tls else None,
        options.health_port,
        connection_seconds=_CONNECTION_SECONDS,
        entry=Entry(keys.check, options.max_calls, limits.MAX_REQUEST_BYTES, limits.MAX_READS),
    )

    async def run() -> None:
        server = standalone.create_server(GATEWAY, CONTRACT, settings, options.metrics_port)
        services = RemoteServices(addresses, lm, dialling, options.rescoring_seconds)
        pairs = []
        for index, found in enumerate(addresses):
            manifest = found.manifest
            systems = {name: manifest.systems[name] for name in found.decoders}
            pair = PairTranslator(
                replace(manifest, systems=systems),
                services.backends[manifest.pair],
                entries=entries[index],
                corrections=corrections[index],
                negation=negations[index],
                glossary=glossaries.get(manifest.pair),
            )
            pairs.append(pair)
        await run_gateway(
            server,
            Address(options.host, options.http_port),
            settings.certificates,
            Site(TranslatorService(pairs), services, keys, examples, server),
            lambda http: standalone.announce(**server.addresses, http=http),
        )

    uvloop.run(run())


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
