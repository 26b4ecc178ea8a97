"""Tells which words negate, by the letters that mark negation in them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import regex

from tilmach_common.text.language import Language

# The plainest markers of some languages; ^ and $ stand for a word's ends. Training learns more
# from the corpus, and those of any other language from the translations of these.
_SEEDS = {
    "de": "^nicht ^kein ^nie$ ^niemals$ ^niemand ^ohne$ ^weder$",
    "en": "^not$ ^no$ n't$ n’t$ ^never$ ^cannot$ ^without$ ^none$ ^nothing$ "
    "^nobody$ ^neither$ ^nor$",
    "es": "^no$ ^nunca$ ^nada$ ^nadie$ ^ningún$ ^ningun ^sin$ ^ni$",
    "fr": "^ne$ ^n' ^n’ ^pas$ ^jamais$ ^aucun ^sans$ ^non$",
    "kk": "^емес ^жоқ майды мейді байды бейді пайды пейді мады меді маңыз меңіз",
    "mn": "гүй ^биш ^бүү$ ^битгий$ ^бус$ ^үл$ ^эс$",
    "ru": "^не$ ^нет$ ^ни$ ^без$ ^нельзя$ ^никогда$",
    "tr": "^değil ^yok maz$ mez$ mazs mezs mazl mezl mıyor miyor muyor müyor madı medi mayın "
    "meyin mayan meyen mamış memiş mayacak meyecek",
    "ug": "^ئەمەس ^يوق$ ^يوقت مايد مەيد مايم مەيم مايس مەيس مايۋات مەيۋات مىدى مىغان مىگەن "
    "ماس$ مەس$ ماسل مەسل ماڭ$ مەڭ$ ماڭلار مەڭلار مىسۇن",
    "zh": "不 没 无 未 勿 ^别 ^莫$ 并非",
    "zh-Hant": "不 沒 無 未 勿 ^別 ^莫$ 並非",
}
_SEED_EXCEPTIONS = {
    "zh": "不错 不久 不少 不断 不仅 不过 不管 对不起 差不多 无线 无论 未来 别人 别的 别处 别名"
}
# "Without" is seldom translated by a negation, so it is no marker. Yet it reverses its word.
_PRIVATIVE = regex.compile("سىز|s[ıiuü]z|с[ыі]з|гүй|less|(?:los|frei)(?:e[mnrs]?)?$")


def reverses(suffixes: str) -> bool:
    """Whether some letters after a stem may mean "without", in any language that has seeds."""
    return bool(_PRIVATIVE.search(suffixes))


@dataclass(frozen=True)
class Negation:
    """A word negates if it holds a marker, unless it is an exception. Words are folded."""

    markers: list[str]
    exceptions: list[str]

    @classmethod
    def seed(cls, language: str) -> Self:
        return cls(_SEEDS.get(language, "").split(), _SEED_EXCEPTIONS.get(language, "").split())

    def find(self, word: str) -> int | None:
        """The index of a letter in the middle of the word's marker, if it negates."""
        if not self.markers or word in self._exceptions:
            return None
        match = self._pattern.search(f"^{word}$")
        return (match.start() + match.end() - 1) // 2 - 1 if match else None

    def negates(self, word: str) -> bool:
        return self.find(word) is not None

    @property
    def particle(self) -> str:
        """The plainest word that negates. Empty if the language negates with a suffix."""
        first = self.markers[0] if self.markers else ""
        return first.strip("^$") if first.startswith("^") or len(first) == 1 else ""

    def test_for(self, language: Language) -> Callable[[str], bool]:
        """A cached test of words as they are written, with their case."""
        return lru_cache(maxsize=1 << 16)(lambda word: self.negates(language.fold(word)))

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile(r"\L<markers>", markers=self.markers)

    @cached_property
    def _exceptions(self) -> Collection[str]:
        return frozenset(self.exceptions)
