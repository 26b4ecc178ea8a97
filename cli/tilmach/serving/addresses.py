"""Works out where each of a gateway's services is."""

from collections.abc import Iterable, Mapping

from tilmach.engines import engine_of
from tilmach.serving.options import Links
from tilmach.serving.pairs import by_pair
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.media import RECOGNIZER
from tilmach_common.model.manifest import LM, Manifest
from tilmach_gateway.backends.protocols import COMBINER, SEGMENTER
from tilmach_gateway.backends.remote import PairAddresses

_PLACE = "{service}"


def find_services(
    manifests: Mapping[str, Manifest], links: Links
) -> tuple[list[PairAddresses], str | None]:
    """Each pair's services, and the lm service."""
    pattern = links.services or ""
    if pattern and (_PLACE not in pattern or len(manifests) > 1):
        raise InvalidInputError(f"--services needs {_PLACE} in it, and a single --model")

    def address(service: str, given: Iterable[str]) -> str:
        return ",".join(dict.fromkeys(given)) or pattern.replace(_PLACE, service)

    segmenters = by_pair("--segmenter", links.segmenter or (), manifests)
    combiners = by_pair("--combiner", links.combiner or (), manifests)
    recognizers = by_pair("--recognizer", links.recognizer or (), manifests)
    all_decoders, found = by_pair("--decoder", links.decoder or (), manifests), []
    for pair, manifest in manifests.items():
        given = [option.partition("=")[::2] for option in all_decoders[pair]]
        decoders = {}
        for system in manifest.systems:
            service = engine_of(manifest.systems[system]).host.format(system=system)
            if place := address(service, (place for name, place in given if name == system)):
                decoders[system] = place
        if not decoders or not all(place and name in decoders for name, place in given):
            wanted = " ".join(f"--decoder {system}=HOST:PORT" for system in manifest.systems)
            raise InvalidInputError(f"this model needs {wanted}")
        first, last = address(SEGMENTER, segmenters[pair]), address(COMBINER, combiners[pair])
        if not (first and last):
            raise InvalidInputError(f"{pair} needs a --segmenter and a --combiner")
        for system in manifest.systems.keys() - decoders.keys():
            say(f"warning: there is no --decoder for {system}, so the others vote without it")
        is_wanted = recognizers[pair] or manifest.files(RECOGNIZER)
        recognizer = address(RECOGNIZER, recognizers[pair]) if is_wanted else ""
        if is_wanted and not recognizer:
            say(f"warning: there is no recognizer for {pair}, so scans and speech are refused")
        found.append(PairAddresses(manifest, first, decoders, last, recognizer))
    if not links.lm and not any(manifest.files(LM) for manifest in manifests.values()):
        return found, None
    if not (lm := address(LM, links.lm or ())):
        say("warning: there is no --lm, so translations are not rescored by it")
    return found, lm or None
