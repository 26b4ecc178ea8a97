"""Finds the segments of XLIFF 1.2 and 2, and what each tool says of their progress."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from tilmach_common.text.context import Context
from tilmach_formats.bilingual.codes import segment_text
from tilmach_formats.bilingual.dates import utc_date
from tilmach_formats.bilingual.locales import OTHER_LANGUAGES, language_of
from tilmach_formats.bilingual.plurals import form_name
from tilmach_formats.xml_files import (
    CONTROL_REASON,
    XML_LANG,
    XML_SPACE,
    Element,
    has_control,
    inherited,
    local_name,
)

ORIGIN = "Tilmach"  # of our notes

_REVIEWED = ("final", "signed-off", "reviewed")
_SUGGESTED = ("mt-suggestion", "leveraged-mt", "tm-suggestion", "fuzzy-match")
_TRADOS_FINISHED = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
_MEMOQ_STATUS = "{MQXliff}status"
# WorldServer's and Phrase's marks of a pending segment, with their values once it is confirmed.
_CONFIRMED = {("translation_status", "pending"): "finished", ("confirmed", "0"): "1"}
_CATALOGUE_HEADER = "the header of a PO file"
_NOT_TO_BE_TRANSLATED = "marked as not to be translated"
_CONTEXT_TYPES = ("x-po-msgctxt", "x-gettext-msgctxt", "x-msgctxt", "x-context")


@dataclass
class Segment:
    """A source with its target, which are whole elements or marked parts of them."""

    unit: Element  # a trans-unit, or XLIFF 2's segment
    source: Element
    target: Element | None
    context: Context
    trados: Element | None = None  # Trados's record of the segment
    places: dict[str | None, Element] = field(default_factory=dict)  # shared by a unit's parts

    @property
    def is_part(self) -> bool:
        return local_name(self.source) == "mrk"

    @property
    def keeps_lines(self) -> bool:
        return inherited(self.source, XML_SPACE) == "preserve"

    @cached_property
    def source_text(self) -> str:
        return segment_text(self.source)

    @cached_property
    def target_text(self) -> str:
        return "" if self.target is None else segment_text(self.target)

    @property
    def is_copy(self) -> bool:
        """Whether the target only repeats the source, and nobody has said that it should."""
        if not _is_same_text(self.source_text, self.target_text):
            return False
        # A paragraph's state does not speak for each of its sentences.
        is_judged = not self.is_part or bool(self._tool_status) or self._is_reviewed
        return not (is_judged and self._is_confirmed)

    @property
    def needs_translation(self) -> bool:
        """Whether its state asks for one, whatever its target holds."""
        asks = self._state in ("new", "needs-translation", "initial")
        return asks and not self._tool_status

    @property
    def changed(self) -> str:
        if self.trados is not None:
            dates = {value.get("key"): value.text for value in self.trados}
            return utc_date(dates.get("modified_on") or dates.get("created_on"))
        return utc_date(self._attributes.get("lastchangedtimestamp"))

    @property
    def notes(self) -> list[str]:
        """Its unit's notes, without ours. XLIFF 2 keeps them beside the unit's segments."""
        path = "../{*}notes/{*}note" if local_name(self.unit) == "segment" else "{*}note"
        texts = (
            str(note.xpath("string()")).strip()
            for note in self.unit.iterfind(path)
            if ORIGIN not in (note.get("from"), note.get("category"))
        )
        return [text for text in texts if text]

    def why_locked(self) -> str:
        """Empty if a translation may be written."""
        if self._is_not_to_be_translated:
            return _NOT_TO_BE_TRANSLATED
        if self._is_catalogue_header:
            return _CATALOGUE_HEADER
        own = self._attributes if self.trados is None else self.trados
        if {own.get("locked"), self._attributes.get("lock_status")} & {"true", "locked"}:
            return "locked"
        return "approved" if self._is_reviewed else ""

    def why_unfinished(self) -> str:
        """Empty if the target is a finished translation."""
        if not self.target_text.strip():
            return "not translated"
        if self._is_catalogue_header:
            return _CATALOGUE_HEADER
        if has_control(self.source_text + self.target_text):
            return CONTROL_REASON
        if self.is_copy:
            return "a copy of the source"
        if self._tool_status:
            if "Rejected" in self._tool_status:
                return "rejected"
            return "" if self._is_confirmed else "not confirmed"
        qualifier = self._attributes.get("state-qualifier", "")
        if qualifier.startswith("rejected") or "rejected" in self._state:
            return "rejected"
        if self._is_reviewed:
            return ""
        if "needs-" in self._state + self._attributes.get("subState", ""):
            return "marked as needing work or review"
        # We never call a machine translation translated, so whoever changed the state read it.
        if qualifier in _SUGGESTED and not (self._state == "translated" and self._has_our_note):
            return "a suggestion that nobody confirmed"
        if not _CONFIRMED.keys().isdisjoint(self._attributes.items()):
            return "not confirmed"
        is_unmarked = not self._state and self._attributes.get("approved") != "no"
        return "" if is_unmarked or self._state == "translated" else "not confirmed"

    def why_not_learnt(self, target_language: str) -> str:
        """Empty if the target is a finished translation into the file's target language."""
        if reason := self.why_unfinished():
            return reason
        target = self.unit.find("{*}target")
        declared = "" if target is None else target.get(XML_LANG)
        if declared and language_of(declared) != language_of(target_language):
            return OTHER_LANGUAGES
        # Tools also lock a finished translation in this way, to keep it from being changed.
        is_translated = self._is_confirmed and not _is_same_text(self.source_text, self.target_text)
        return _NOT_TO_BE_TRANSLATED if self._is_not_to_be_translated and not is_translated else ""

    def set_tool_status(self, *, approved: bool, by_hand: bool) -> None:
        """After a translation is written, so that Trados or memoQ shows where it came from."""
        if self.trados is not None:
            self.trados.set("conf", "Translated" if approved else "Draft")
            automatic = "tm" if approved else "mt"
            self.trados.set("origin", "interactive" if by_hand else automatic)
            self.trados.set("origin-system", ORIGIN)
        if _MEMOQ_STATUS in self.unit.attrib:
            status = "ManuallyConfirmed" if approved and by_hand else "PreTranslated"
            self.unit.set(_MEMOQ_STATUS, status)
        if approved and by_hand:
            for holder in (self.unit, *self.unit.iterfind("{*}segment-metadata/{*}status")):
                for name, value in holder.items():
                    holder.set(name, _CONFIRMED.get((name.rpartition("}")[2], value), value))

    @cached_property
    def _attributes(self) -> dict[str, str]:
        """Those of the unit, its target and WorldServer's status, without their namespaces."""
        holders = [self.unit]
        for child in self.unit:
            if (name := local_name(child)) == "target":
                holders.append(child)
            elif name == "segment-metadata":
                holders += child.iterchildren("{*}status")
        items = (item for holder in holders for item in holder.items())
        return {name.rpartition("}")[2]: value for name, value in items}

    @property
    def _is_not_to_be_translated(self) -> bool:
        return inherited(self.unit, "translate") == "no"

    @property
    def _is_catalogue_header(self) -> bool:
        return self.unit.get("restype") == "x-gettext-domain-header"

    @property
    def _state(self) -> str:
        return self._attributes.get("state", "")

    @cached_property
    def _tool_status(self) -> str:
        """Trados and memoQ keep their own status, and leave XLIFF's state as it was."""
        if self.trados is not None:
            return self.trados.get("conf", "Unspecified")
        return self.unit.get(_MEMOQ_STATUS, "")

    @property
    def _is_reviewed(self) -> bool:
        return self._state in _REVIEWED or self._attributes.get("approved") == "yes"

    @property
    def _is_confirmed(self) -> bool:
        if status := self._tool_status:
            return status in _TRADOS_FINISHED or status.endswith(("Confirmed", "Proofread"))
        return self._is_reviewed or self._state == "translated"

    @property
    def _has_our_note(self) -> bool:
        return self.unit.find(f"{{*}}note[@from='{ORIGIN}']") is not None


def segments_of(file: Element) -> Iterator[Segment]:
    """In the file's order. A paragraph that is cut into sentences gives one for each."""
    plurals = _plural_forms(file)
    for unit in list(file.iter("{*}trans-unit", "{*}segment")):
        children = {local_name(child): child for child in reversed(unit)}
        source, target = children.get("source"), children.get("target")
        if source is None:
            continue
        context = _context(unit, children, plurals)
        marks = segment_marks(children.get("seg-source", source))
        places = {} if target is None else marks_by_id(target)
        records = {seg.get("id"): seg for seg in children.get("seg-defs", ())}
        if not marks or (not places and _has_own_text(source, target)):
            yield Segment(unit, source, target, context, next(iter(records.values()), None))
            continue
        for mark in marks:
            number = mark.get("mid", "")
            record = records.get(number, records.get(number.replace("_x0020_", " ")))
            yield Segment(unit, mark, places.get(mark.get("mid")), context, record, places)


def marks_by_id(element: Element) -> dict[str | None, Element]:
    return {mark.get("mid"): mark for mark in segment_marks(element)}


def segment_marks(element: Element) -> list[Element]:
    marks = element.iter("{*}mrk") if len(element) else ()
    return [mark for mark in marks if mark.get("mtype") == "seg"]


def _has_own_text(source: Element, target: Element | None) -> bool:
    text = "" if target is None else segment_text(target)
    return bool(text.strip()) and not _is_same_text(segment_text(source), text)


def _is_same_text(first: str, second: str) -> bool:
    return first.lstrip()[:1] == second.lstrip()[:1] and first.split() == second.split()


def _plural_forms(file: Element) -> dict[Element, tuple[int, str]]:
    """The index and the msgid_plural of each unit that is a form of a gettext plural."""
    forms = {}
    for group in file.iterfind(".//{*}group[@restype='x-gettext-plurals']"):
        sources = group.findall("{*}trans-unit/{*}source")
        for index, source in enumerate(sources):
            forms[next(source.iterancestors())] = index, segment_text(sources[-1])
    return forms


def _context(
    unit: Element, children: dict[str, Element], plurals: dict[Element, tuple[int, str]]
) -> Context:
    parent = next(unit.iterancestors())
    if local_name(unit) == "segment":
        return Context(key=parent.get("name") or parent.get("id", ""))
    name = _msgctxt(unit) if "context-group" in children else ""
    if unit in plurals:
        name = form_name(name or _msgctxt(parent), *plurals[unit])
    return Context(name, unit.get("resname") or unit.get("id", ""))


def _msgctxt(element: Element) -> str:
    contexts = element.iterfind("{*}context-group/{*}context")
    return next((c.text or "" for c in contexts if c.get("context-type") in _CONTEXT_TYPES), "")
