"""Takes from a target's words the capitals that depend on the sentence, and puts them back."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from tilmach_common.text.language import Language
from tilmach_common.text.paired_marks import APOSTROPHES, QUOTES
from tilmach_common.text.scripts import main_scripts, script_of
from tilmach_common.text.writing import is_gap
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PROTECTED, SourceToken

Uses = tuple[int, int]  # in lower case and capitalised, where nothing demands a capital

_LOWER, _TITLE, _UPPER, _MIXED, _NONE = "a", "A", "AA", "aA", "-"
_STOPS = frozenset(".!?…。！？")
_FAMILY = 5  # first letters, which the forms of one word mostly share
_SHORT_WORD = 4  # letters
_IN_TITLE = "*"  # ends every label of a title, so that a line keeps to one style
_LONGEST_TITLE = 12
_FILE = "recaser.crfsuite"
_TRAINING = {"c1": 0.3, "c2": 0.3, "max_iterations": 60, "feature.minfreq": 2}
_MOST_SENTENCES = 20_000


def case_of(word: str) -> str:
    if word.islower():
        return _LOWER
    if word == word.lower():
        return _NONE
    if word[1:] == word[1:].lower():
        return _TITLE
    return _UPPER if word.isupper() else _MIXED


class Truecaser:
    """Writes the corpus's words in lower case. Other words keep their case."""

    def __init__(self, language: Language, uses: Mapping[str, Uses]) -> None:
        self.language, self.uses = language, uses

    @classmethod
    def of(cls, language: Language, sentences: Iterable[Sequence[str]]) -> Self:
        seen, lower, title = Counter[str](), Counter[str](), Counter[str]()
        for words in sentences:
            for word, is_free in zip(words, free_places(words), strict=True):
                if (case := case_of(word)) in (_LOWER, _TITLE) and word[0].isalpha():
                    seen[folded := language.fold(word)] += 1
                    (lower if case == _LOWER else title)[folded] += is_free
                elif case == _NONE and word.isalpha():
                    seen[word] += 1
        # A name in another script is known by its capital.
        scripts = main_scripts(seen.elements())
        own = (word for word in seen if word.islower() and script_of(word) in scripts)
        return cls(language, {word: (lower[word], title[word]) for word in own})

    def true_form(self, word: str) -> str:
        case, folded = case_of(word), self.language.fold(word)
        # US is not "us".
        is_ordinary = case == _TITLE or (case == _UPPER and len(word) > 3)
        has_way_back = is_ordinary and folded in self.uses and self.cased(folded, case) == word
        return folded if has_way_back else word

    def usual_form(self, word: str) -> str:
        lower, title = self.uses.get(word, (0, 0))
        return self.language.capitalise(word) if title > lower else word

    def cased(self, word: str, case: str) -> str:
        if case == _UPPER:
            return "".join(map(self.language.capitalise, word))
        return self.language.capitalise(word) if case == _TITLE else word

    @cached_property
    def families(self) -> dict[str, Uses]:
        families: dict[str, Uses] = {}
        for word, (lower, title) in self.uses.items():
            before = families.get(word[:_FAMILY], (0, 0))
            families[word[:_FAMILY]] = before[0] + lower, before[1] + title
        return families


class Aligned(NamedTuple):
    """A translation with its source."""

    words: Sequence[str]
    links: Sequence[Sequence[int]]  # each word's indexes into the source
    source: Sequence[SourceToken]  # the first token of each of its words


class Recaser:
    """A conditional random field, which sees the words around each, and its source word's case."""

    def __init__(self, truecaser: Truecaser, folder: Path) -> None:
        import pycrfsuite  # a service that only splits text needs none

        self._truecaser, self._lock = truecaser, threading.Lock()
        self._model = (folder / _FILE).read_bytes()  # the tagger reads it in place
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(self._model)

    @staticmethod
    def train(truecaser: Truecaser, corpus: Sequence[Aligned], folder: Path) -> None:
        """The corpus's words are as they were written."""
        import pycrfsuite

        trainer = pycrfsuite.Trainer(params=_TRAINING, verbose=False)
        for sentence in corpus[:: 1 + len(corpus) // _MOST_SENTENCES]:
            words = list(map(truecaser.true_form, sentence.words))
            labels = [case_of(word) for word in sentence.words]
            # Each word's own use is hidden, or rare words would seem to be sure of their case.
            counted = zip(labels, free_places(sentence.words), strict=True)
            own = [(free and case == _LOWER, free and case == _TITLE) for case, free in counted]
            if _style(sentence.words) == "title":
                labels = [label + _IN_TITLE for label in labels]
            trainer.append(_features(sentence._replace(words=words), truecaser, own), labels)
        trainer.train(str(folder / _FILE))

    def recase(self, sentence: Aligned) -> list[str]:
        features = _features(sentence, self._truecaser, [(0, 0)] * len(sentence.words))
        with self._lock:
            labels = [label.removesuffix(_IN_TITLE) for label in self._tagger.tag(features)]
        if _source_style(sentence.source) == "capitals":
            labels = [_UPPER] * len(labels)
        return [
            self._truecaser.cased(word, label) if word.islower() and word[0].isalpha() else word
            for word, label in zip(sentence.words, labels, strict=True)
        ]


def free_places(words: Sequence[str]) -> list[bool]:
    """Whether each word's case is its own, and not that of a first word or of a title."""
    if _style(words) in ("title", "capitals"):
        return [False] * len(words)
    return [place == "inside" for place in _places(words)]


def _places(words: Iterable[str]) -> Iterator[str]:
    place = "first"
    for word in words:
        yield place
        if word in _STOPS or word == ":":
            place = f"after {word}"
        elif any(map(str.isalnum, word)):
            place = "inside"


def _style(words: Sequence[str]) -> str:
    """A title capitalises all but its short words, and has no stop."""
    cased = [(word, case) for word in words if (case := case_of(word)) != _NONE]
    cases = [case for _, case in cased]
    if len(cases) < 2:
        return f"one {''.join(cases)}"
    if set(cases) == {_UPPER}:
        return "capitals"
    is_lower = any(case == _LOWER and len(word) > _SHORT_WORD for word, case in cased)
    return cases[0] if is_lower or _TITLE not in cases[1:] or words[-1] in _STOPS else "title"


def _source_style(source: Sequence[SourceToken]) -> str:
    return _style([word.surface for word in source if word.kind != TOKEN_KIND_PROTECTED])


def _source_cases(source: Sequence[SourceToken]) -> list[str]:
    """Each word's case and place, and whether it is quoted, as a label on a screen often is."""
    texts, cases, opened = [word.surface for word in source], [], ""
    for text, place in zip(texts, _places(texts), strict=True):
        if text in QUOTES.get(opened, ""):
            opened = ""
        elif text in QUOTES and text not in APOSTROPHES and not opened:
            opened = text
        cases.append(f"{case_of(text)}{place == 'inside':d}{opened}")
    return cases


def _features(sentence: Aligned, truecaser: Truecaser, own: Sequence[Uses]) -> list[list[str]]:
    words, links, source = sentence
    style = _source_style(source)
    end = source[-1].surface if source and not source[-1].surface[-1:].isalnum() else ""
    size = min(len(words), _LONGEST_TITLE) // 3
    of_source = _source_cases(source)
    linked = [
        max((of_source[i] for i in each if source[i].surface[:1].isalnum()), default="")
        for each in links
    ]
    padded = ["^", *(" " if is_gap(word) else word for word in words), "$"]
    rows = []
    for i, (word, place) in enumerate(zip(words, _places(words), strict=True)):
        if not (word.islower() and word[0].isalpha()):
            rows.append([f"is {case_of(word)}"])
            continue
        before, after, case = padded[i], padded[i + 2], linked[i]
        usual = _tendency(truecaser.uses.get(word), own[i])
        family = _tendency(truecaser.families.get(word[:_FAMILY]), own[i])
        row = [f"w {word}", f"s {word[:_FAMILY]}", f"e {word[-3:]}", f"< {before}", f"> {after}"]
        row += [f"<w {before} {word}", f"w> {word} {after}", f"s> {after[:_FAMILY]}"]
        row += [f"usual {usual} {place}", f"family {family} {usual[:1]}", f"mark> {after[0]}"]
        row += [f"place {place} {style} {end}", f"line {end} {size} {place}"]
        row += [f"source {case} {style} {bool(end)}", f"source {case} {usual[:1]} {place}"]
        row += [f"source< {case} {linked[i - 1] if i else '^'}", f"wl {word} {bool(end)} {style}"]
        row += [f"source> {case} {linked[i + 1] if i + 1 < len(words) else '$'}"]
        row += [f"last {padded[-2][-4:]} {bool(end)}", *(f"of {source[j].text}" for j in links[i])]
        rows.append(row)
    return rows


def _tendency(uses: Uses | None, own: Uses) -> str:
    """The share of capitalised uses in fifths, and roughly how many uses there are."""
    lower, title = (max(0, count - mine) for count, mine in zip(uses or (0, 0), own, strict=True))
    total = lower + title
    return f"{round(5 * title / total)} {min(total, 8).bit_length()}" if total else "?"
