"""Makes up lines to print from the memory's text, with what books have and memories lack."""

import random
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from tilmach_common.model.vocabulary import Vocabulary
from tilmach_recognizer.pictures.line_reader import RAISED
from tilmach_recognizer.pictures.visual_order import ARABIC_LETTER_MARK, reordered

_TATWEEL, _JOINER = "\u0640", "\u200d"
_MARKS = ".,:;!?()[]\"'-/%+=*&@#$_<>«»“”‘’–—•№°€£¥₮"
_PAIRS = ("()", "()", "«»", "«»", "“”", '""', "[]")
_NUMBERS = (
    "0",
    "00",
    "00",
    "000",
    "0000",
    "0000",
    "00.0",
    "0,000",
    "00:00",
    "00%",
    "0.00",
    "00-00",
)
_MORE_NUMBERS = (
    "0000.00.00",
    "00/00",
    "-0",
    "+000",
    "000000",
    "0.",
    "0)",
    "$00",
    "00₮",
    "00°",
    "№0",
)
_RAREST = 2e-6  # share of the text, below which a character is not learnt
_USUAL_LENGTH = 26  # short lines give each batch more fonts

# Between two letters that join: the first is not one of those that join only what precedes them.
_JOINT = regex.compile(r"(?<=\p{Joining_Type=D})(?=[\p{Joining_Type=D}\p{Joining_Type=R}])")
_LAM_ALEF = regex.compile(f"ل{_TATWEEL}+ا")
_BEFORE_STOP = regex.compile(r"(?<=\p{L})(?=[.,:;!?،؛؟](?: |$))")
_DASH = regex.compile(rf"(?<!\p{{L}}){_TATWEEL}+(?!\p{{L}})")


class Specimen(NamedTuple):
    """A line to learn from."""

    printed: str  # in typed order, with what only shapes it
    label: str  # what should be read, from left to right
    raised: str  # digits to print after it as a superscript


def plain(text: str) -> str:
    """A text as a reader should write it, with nothing invisible."""
    text = _DASH.sub("—", unicodedata.normalize("NFC", text).replace("…", "..."))
    return " ".join(regex.sub(rf"[\p{{Cf}}{_TATWEEL}]", "", text).split())


def alphabet_of(counts: Counter[str]) -> Vocabulary:
    """The text's characters in both cases, with the Latin letters, digits and usual marks."""
    own = "".join(each for each, count in counts.items() if count >= _RAREST * counts.total())
    usual = " " + string.ascii_letters + string.digits + string.digits.translate(RAISED) + _MARKS
    return Vocabulary(sorted(set(own + own.upper() + own.lower() + usual)))


class Specimens:
    """An endless supply of lines."""

    def __init__(
        self, sentences: Sequence[str], alphabet: Vocabulary, *, is_right_to_left: bool
    ) -> None:
        self._known, self._is_right_to_left = frozenset(alphabet.tokens), is_right_to_left
        self._words = [word for each in sentences for word in _words_of(each)]
        self._types = sorted(set(self._words))
        self._letters = [each for each in alphabet.tokens if each.isalpha() and not each.isupper()]
        # A word for each rare letter is as likely as one for each common letter.
        self._by_character: dict[str, list[str]] = {}
        for word in self._types:
            for character in self._known.intersection(word):
                self._by_character.setdefault(character, []).append(word)
        self._characters = sorted(self._by_character)
        self._joiner = " " if _is_spaced(sentences) else ""

    def draw(self, rng: random.Random, printable: frozenset[str]) -> Specimen:
        """A line that has only `printable` characters."""
        length = rng.choice((rng.randint(1, _USUAL_LENGTH), _USUAL_LENGTH, _USUAL_LENGTH))
        is_upper, place = rng.random() < 0.07, rng.randrange(len(self._words))
        words: list[str] = []
        while sum(map(len, words)) < length:
            place = (place + 1) % len(self._words)
            word = self._varied(self._words[place], rng)
            word = word.upper() if is_upper else word
            if self._known.issuperset(word) and printable.issuperset(word):
                words.append(word)
        text = self._joiner.join(words)
        can_stretch = _TATWEEL in printable
        printed, text = self._broken(text, rng)
        if can_stretch and rng.random() < 0.15:  # as justified Arabic script is
            printed = _JOINT.sub(lambda _: _TATWEEL * rng.choice((0, 0, 0, 0, 1, 1, 2)), printed)
            printed = _LAM_ALEF.sub("لا", printed)
        if can_stretch and self._is_right_to_left:  # and as its dashes are often typed
            printed = printed.replace("—", rng.choice(("—", _TATWEEL * 2, _TATWEEL * 3)))
            if rng.random() < 0.3:
                printed = printed.replace(" - ", f" {_TATWEEL} ")
        if rng.random() < 0.15:
            printed = _BEFORE_STOP.sub(" ", printed)
        if rng.random() < 0.2:
            printed = regex.sub(" ", lambda _: " " * rng.randint(1, 3), printed)
        if self._is_right_to_left:
            printed = ARABIC_LETTER_MARK + printed
        raised = str(rng.randint(0, rng.choice((9, 9, 40)))) if rng.random() < 0.07 else ""
        raised = raised if printable.issuperset(raised) else ""
        label = reordered(text, is_right_to_left=self._is_right_to_left)
        before, after = (raised, "") if self._is_right_to_left else ("", raised)
        return Specimen(printed, before.translate(RAISED) + label + after.translate(RAISED), raised)

    def _varied(self, word: str, rng: random.Random) -> str:
        """Numbers, names and marks are what a reader must not guess, so it needs many."""
        kind = rng.random()
        if kind < 0.08:
            pattern = rng.choice(_NUMBERS * 2 + _MORE_NUMBERS)
            word = "".join(rng.choice(string.digits) if c == "0" else c for c in pattern)
            if rng.random() < 0.25:
                word += rng.choice(("-", " - ")) + rng.choice(self._words)
        elif kind < 0.12:
            word = "".join(rng.choices(string.ascii_lowercase + "aeeiost", k=rng.randint(2, 7)))
            word = rng.choice(
                (word, word.title(), word.title(), word.upper(), f"{word[:3]}@{word}")
            )
        elif kind < 0.14:
            word = "".join(rng.choices(self._letters, k=rng.randint(1, 5)))
        elif kind < 0.16:
            word = rng.choice((rng.choice(_MARKS), rng.choice(_MARKS) + word, "—", word + "..."))
        elif kind < 0.22:
            word = rng.choice(self._by_character[rng.choice(self._characters)])
        elif kind < 0.45:
            word = rng.choice(self._types)
        style = rng.random()
        if style < 0.15:
            return word[:1].upper() + word[1:]
        if style < 0.16 and not self._is_right_to_left:
            return word + rng.choice(string.digits).translate(RAISED)
        if style < 0.18:
            return word.join(rng.choice(_PAIRS))
        return word + rng.choice("...,,:;!?") if style < 0.22 and word[-1].isalnum() else word

    def _broken(self, text: str, rng: random.Random) -> tuple[str, str]:
        """As printed and as read, now and then with a word broken at either end of the line."""
        joints = {match.start() for match in _JOINT.finditer(text)}
        inner = [i for i in range(2, len(text) - 1) if text[i - 1 : i + 1].isalpha()]
        if len(inner) < 8 or not self._joiner or rng.random() > 0.2:
            return text, text
        if rng.random() < 0.5:
            cut = rng.choice(inner[:5])
            return _JOINER * (cut in joints) + text[cut:], text[cut:]
        cut = rng.choice(inner[-5:])
        hyphen = rng.choice(("-", "-", _TATWEEL)) if joints and cut not in joints else "-"
        return text[:cut] + _JOINER * (cut in joints) + hyphen, f"{text[:cut]}-"


def _is_spaced(sentences: Sequence[str]) -> bool:
    return sum(each.count(" ") for each in sentences) * 30 > sum(map(len, sentences))


def _words_of(sentence: str) -> list[str]:
    """Text with no spaces is cut into pieces of a word's length."""
    return regex.findall(r"\p{Han}{1,3}|[^\s\p{Han}]{1,30}", sentence)
