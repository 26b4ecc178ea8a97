"""The functions of formulas that the user calls by another name, as spreadsheets localise them."""

from collections.abc import Hashable

import regex

from tilmach_common.text.codes import FORMULA

_NAME = r"(?<![\w.])\p{Lu}[\p{Lu}\d_.]{1,40}+"
_CALLED = regex.compile(rf"{_NAME}(?=\()")
_CALLED_OR_HEADING = regex.compile(rf"{_NAME}(?=\()|^{_NAME}$")


def function_names(source: str, translation: str) -> dict[str, str]:
    """What a pair calls each function of its source, where that is clear."""
    old, new = (list(dict.fromkeys(_CALLED_OR_HEADING.findall(s))) for s in (source, translation))
    kept = {name: name for name in old if name in new}
    old, new = ([name for name in names if name not in kept] for names in (old, new))
    # Several formulas could have changed places with the words around them.
    is_clear = len(old) == len(new) and (len(old) == 1 or len(regex.findall(FORMULA, source)) == 1)
    return kept | dict(zip(old, new, strict=True)) if is_clear else kept


class FunctionNames:
    """The latest pair with a function decides its name."""

    def __init__(self) -> None:
        self._names: dict[str, dict[Hashable, str]] = {}  # by the source's name, then by pair

    def add(self, pair: Hashable, names: dict[str, str]) -> None:
        for old, new in names.items():
            self._names.setdefault(old, {})[pair] = new

    def remove(self, pair: Hashable, names: dict[str, str]) -> None:
        for old in names:
            del self._names[old][pair]

    def renamed(self, formula: str) -> str:
        def latest(match: regex.Match[str]) -> str:
            # A copy, since another thread may be learning.
            return [match[0], *self._names.get(match[0], {}).values()][-1]

        return _CALLED.sub(latest, formula)
