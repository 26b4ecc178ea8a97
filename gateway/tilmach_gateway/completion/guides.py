"""The whole translations that a completion may follow."""

from typing import NamedTuple

from tilmach_common.model.manifest import Manifest
from tilmach_common.model.system import PHRASE_BASED, WORD, System
from tilmach_gateway.translate.rendering import Stretch

# Beside a phrase-based system's 1.
_OF_VOTE, _OF_PERSON, _OF_OTHER, _OF_OUTSIDE_VOTER = 1.0, 10.0, 0.5, 1.0


class Guide(NamedTuple):
    """A translation, with its share of the prediction."""

    text: str
    weight: float
    is_human: bool = False


def lists_phrases(system: System) -> bool:
    return system.engine == PHRASE_BASED and system.writes == WORD


def guides_of(stretch: Stretch, manifest: Manifest) -> list[Guide]:
    """The first is the one that is shown. A system that lists no phrases gives its own too."""
    segment, *others = stretch.segments
    guides = [Guide(stretch.text, _OF_PERSON if segment.reuse else _OF_VOTE, bool(segment.reuse))]
    for name, candidate in () if others else segment.by_system.items():
        system = manifest.systems[name]
        if not lists_phrases(system):
            weight = _OF_OUTSIDE_VOTER if system.is_outside else _OF_OTHER
            guides.append(Guide(candidate.text, weight))
    return guides
