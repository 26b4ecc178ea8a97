"""TBX, the exchange format of term bases, in versions 2 (martif) and 3."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from tilmach_formats.bilingual.codes import segment_text
from tilmach_formats.bilingual.locales import OtherLanguagesError, no_unit_error, tags_for
from tilmach_formats.document import Upload
from tilmach_formats.pairs import Pair
from tilmach_formats.xml_files import (
    CONTROL_REASON,
    Element,
    declared_language,
    has_control,
    local_name,
    parse_xml,
)

_LANGUAGE_SECTIONS = ("{*}langSet", "{*}langSec")
# A category is the type of a note, or in version 3 perhaps the name of an element.
_STATUS = re.compile(r"status|normativeAuthorization|termType|usage$", re.IGNORECASE)
_NOT_TO_BE_USED = re.compile(
    r"deprecated|superseded|forbidden|obsolete|rejected|banned|prohibited|not ?recommended"
    r"|do ?not ?use|non-?preferred"
)
_PREFERRED = re.compile(r"preferred|standardized|recommended|approved")
_SECONDARY = re.compile(r"admitted|synonym|variant|abbreviation|acronym|shortform")
_WRAPPING = re.compile(r"\s*\n\s*")
_OTHER_CHINESE = {"zh": "zh-Hant", "zh-Hant": "zh"}

_Result = TypeVar("_Result")


class _Term(NamedTuple):
    rank: int  # 0 if it is preferred, 2 if it is a lesser form
    line: int
    text: str


def tbx_pairs(upload: Upload, left_out: Counter[str]) -> Iterator[Pair]:
    """Each source term with its concept's preferred translation.

    A term that names several concepts goes with the one that ranks it highest. If that leaves
    different translations, none can be forced, and the term is left out.
    """
    meanings: defaultdict[str, list[tuple[_Term, str]]] = defaultdict(list)
    for term, translations in _translated_terms(upload, left_out):
        meanings[term.text].append((term, translations[0].text))
    for found in meanings.values():
        term, target = min(found, key=lambda meaning: meaning[0].rank)
        if any(other.rank == term.rank and text != target for other, text in found):
            left_out["with several meanings"] += 1
        else:
            yield Pair(term.line, term.text, target)


def all_tbx_pairs(upload: Upload, left_out: Counter[str]) -> Iterator[Pair]:
    """Each source term with every translation of its concept, the preferred one first."""
    for term, translations in _translated_terms(upload, left_out):
        for translation in translations:
            yield Pair(term.line, term.text, translation.text)


def in_either_chinese(read: Callable[[str], _Result], target: str) -> _Result:
    """Calls `read` with the target's tag, and with the other kind of Chinese if that is missing."""
    try:
        return read(target)
    except OtherLanguagesError as error:
        try:
            return read(_OTHER_CHINESE[target])
        except (KeyError, OtherLanguagesError):
            raise error from None


def _translated_terms(
    upload: Upload, left_out: Counter[str]
) -> Iterator[tuple[_Term, list[_Term]]]:
    """Each source term of each concept, with the concept's translations, best first."""
    root = parse_xml(upload)
    if local_name(root) not in ("martif", "tbx"):
        raise upload.error("this is not TBX")
    declared = set(map(declared_language, root.iter(*_LANGUAGE_SECTIONS)))
    source_tags = tags_for(upload.source, declared)
    target_tags = tags_for(upload.target, declared)
    if declared and not (source_tags and target_tags):
        raise no_unit_error(upload, declared)
    for concept in root.iter("{*}termEntry", "{*}conceptEntry"):
        sources, targets = (_terms(concept, tags, left_out) for tags in (source_tags, target_tags))
        if not targets:
            left_out["not translated"] += len(sources)
            continue
        targets.sort(key=lambda term: term.rank)
        for term in sources:
            yield term, targets


def _terms(concept: Element, tags: set[str], left_out: Counter[str]) -> list[_Term]:
    """Those that may be used, in the file's order."""
    terms = []
    for section in concept.iterchildren(*_LANGUAGE_SECTIONS):
        if declared_language(section) not in tags:
            continue
        for term in section.iter("{*}term"):
            text = _WRAPPING.sub(" ", segment_text(term)).strip()
            status = f"{_status(term)} {concept.get('weblate-flags', '')}"
            if _NOT_TO_BE_USED.search(status):
                left_out["deprecated or forbidden"] += 1
            elif has_control(text):
                left_out[CONTROL_REASON] += 1
            elif text:
                rank = 0 if _PREFERRED.search(status) else 2 if _SECONDARY.search(status) else 1
                terms.append(_Term(rank, term.sourceline or 0, text))
    return terms


def _status(term: Element) -> str:
    """All that the notes beside a term say of its standing."""
    group = next(term.iterancestors())
    if len(group) == 1 and local_name(group) != "termGrp":
        return ""
    holder = next(group.iterancestors()) if local_name(group) == "termGrp" else group
    notes = (note for note in holder.iter() if _STATUS.search(note.get("type") or local_name(note)))
    return " ".join(note.text or "" for note in notes).lower()
