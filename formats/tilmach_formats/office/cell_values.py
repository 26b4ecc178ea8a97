"""Decides what becomes of each text in a workbook's cells, so that its formulas still hold."""

import re
from collections.abc import Iterable

from tilmach_formats.document import check_count
from tilmach_formats.office.elements import name_of
from tilmach_formats.office.package import Package
from tilmach_formats.two_pass import TOO_LONG, Texts, has_words
from tilmach_formats.values import is_text
from tilmach_formats.xml_files import Element

SHEETS = ("spreadsheetml.worksheet+xml", "spreadsheetml.chartsheet+xml")
TABLE = "spreadsheetml.table+xml"
PIVOT_CACHE = "spreadsheetml.pivotCacheDefinition+xml"
LONGEST_CELL = 32_767  # characters

_LONGEST_NAME = 255  # of a column, or of a whole list of choices
_FORMULAS = [
    f"{{*}}{name}"
    for name in ("f", "formula", "formula1", "formula2", "definedName", "calculatedColumnFormula")
] + ["{*}totalsRowFormula"]
_LITERAL = re.compile(r'"((?:[^"]|"")*+)"')
_COLUMN = re.compile(r"\[@?((?:'.|[^\[\]'])++)\]")
_SEARCH = re.compile(r"\b(?:SEARCH|FIND|SUBSTITUTE|LEFT|RIGHT)B?\(")
_LOOKUP = re.compile(r"(?:LOOKUP|MATCH|IFS|(?:COUNT|SUM|AVERAGE)IF|SUMPRODUCT|FILTER|UNIQUE)\(")
_REFERENCE_FROM_TEXT = re.compile(r"\b(?:INDIRECT|HYPERLINK)\(", re.IGNORECASE)
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)|[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_MOST_FRAGMENTS = 1_000
_MOST_IN_TURN = 20  # numbers that are tried one by one


def unescape(text: str) -> str:
    """Excel writes what XML cannot hold as _x000D_."""
    text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escape(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def choices_in(formula: Element) -> list[str]:
    """The items of a validation's list, if this formula spells them out."""
    validation = next(formula.iterancestors("{*}dataValidation"), None)
    literal = _LITERAL.fullmatch(formula.text or "")
    if validation is None or validation.get("type") != "list" or not literal:
        return []
    return [choice.strip() for choice in literal[1].replace('""', '"').split(",")]


class CellValues:
    """Translates a value in the same way wherever it is: a cell, a header, a list or a chart."""

    def __init__(self, package: Package, main: str, texts: Texts) -> None:
        self._texts = texts
        self._named: set[str] = set()  # by formulas, in lower case as Excel ignores case
        self._fragments: set[str] = set()  # that formulas search for
        self._lists: set[tuple[str, ...]] = set()
        self._groups: list[list[str]] = []  # whose members must stay different
        self._fixed: dict[str, str] = {}
        self._has_lookups = self._reads_references = False
        self._places: set[str] = set()  # the names of sheets, ranges and tables
        self._keys: dict[str, str] = {}  # the translations that are taken, each with its source
        package.read(dict.fromkeys([main, *package.parts(*SHEETS, TABLE, PIVOT_CACHE)], self._note))
        fragments = sorted(self._fragments)
        check_count("texts that formulas search for", len(fragments), _MOST_FRAGMENTS)
        self._searched = re.compile("|".join(map(re.escape, fragments)) or "(?!)")
        self._settle()

    def is_needed(self, value: str) -> bool:
        """Whether a formula would give another result if this text changed."""
        lower = value.lower()
        if self._reads_references and lower.partition("!")[0].strip("'#") in self._places:
            return True
        return lower in self._named or self._searched.search(lower) is not None

    def is_fixed(self, value: str) -> bool:
        """Whether its translation must be exactly that of `translate`, whatever its styles."""
        return value in self._fixed or self.is_needed(value)

    def translate(self, value: str) -> str:
        if value in self._fixed:
            return self._fixed[value]
        if self.is_needed(value):
            return value
        translation = self._texts.translate(value, longest=LONGEST_CELL)
        if self._has_lookups and translation != value:  # which must not find two keys as one
            translation = self._fixed[value] = _unlike_others(value, translation, self._keys)
        return translation

    def _note(self, root: Element) -> None:
        for formula in root.iter(*_FORMULAS):
            self._has_lookups = self._has_lookups or bool(_LOOKUP.search(formula.text or ""))
            self._reads_references |= bool(_REFERENCE_FROM_TEXT.search(formula.text or ""))
            if choices := choices_in(formula):
                self._lists.add(tuple(choices))
            elif '"' in (code := formula.text or "") or "[" in code:
                self._note_formula(code)
        places = _values(root.iter("{*}sheet", "{*}definedName", "{*}table"), "name")
        self._places.update(name.lower() for name in places if name)
        if name_of(root) == "table":
            self._groups.append(_values(root.iter("{*}tableColumn"), "name"))
        for field in root.iter("{*}cacheField"):
            self._named.add(unescape(field.get("name", "")).lower())
            self._groups.append(_values(field.iter("{*}s"), "v"))

    def _note_formula(self, code: str) -> None:
        for quoted in _LITERAL.findall(code):
            literal = quoted.replace('""', '"').lower()
            if is_text(quoted.lstrip("<>=!#'")):
                self._texts.skip("in a formula")
            self._named |= {literal, literal.lstrip("<>=")}
            if "*" in literal or "?" in literal or _SEARCH.search(code):
                fragment = max(re.split(r"[*?]", literal.lstrip("<>=")), key=len)
                if has_words(fragment):
                    self._fragments.add(fragment)
        columns = _COLUMN.findall(_LITERAL.sub("", code))
        self._named.update(re.sub("'(.)", r"\1", column).lower() for column in columns)

    def _settle(self) -> None:
        """Excel calls a table with two equal headers damaged, and a comma would split a choice."""
        listed = {choice for choices in self._lists for choice in choices}
        self._keys = {value: value for value in self._named}
        for group in (*self._groups, *sorted(self._lists)):
            taken = self._keys if self._has_lookups else {}
            taken |= {self.translate(v).lower(): v.lower() for v in group if self.is_fixed(v)}
            for value in group:
                if not self.is_fixed(value):
                    translation = self._texts.translate(value, longest=_LONGEST_NAME - 5)
                    if value in listed:
                        translation = " ".join(translation.replace(",", " ").split())
                    self._fixed[value] = _unlike_others(value, translation, taken)
        for choices in self._lists:
            if len(",".join(map(self.translate, choices))) > max(
                _LONGEST_NAME, len(",".join(choices))
            ):
                self._texts.document.skipped_texts[TOO_LONG] += len(choices)
                self._fixed.update(zip(choices, choices, strict=True))


def _unlike_others(value: str, translation: str, taken: dict[str, str]) -> str:
    """Numbers a translation that another value already has. `taken` is in lower case."""
    unique, number = translation, 1
    while taken.setdefault(unique.lower(), value.lower()) != value.lower():
        number = number + 1 if number < _MOST_IN_TURN else max(number + 1, len(taken))
        unique = f"{translation} {number}"
    return unique


def _values(elements: Iterable[Element], attribute: str) -> list[str]:
    return [unescape(element.get(attribute, "")) for element in elements]
