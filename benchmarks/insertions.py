"""Puts generated atoms, markers and pairs of marks into a sentence, and judges its translation.

The judge shares nothing with Tilmach's own checker.
"""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

_PAIRS = ("()", "[]", "«»", "“”", '""', "（）")
_EMPHASES = (("**", "**"), ("<b>", "</b>"), ("{\\i1}", "{\\i0}"))
_MARKERS = ("1. ", "12) ", "3.1 ", "• ", "- ", "* ", "## ", "(4) ", "  ", "\t", "> ")
_POSITIONAL = ("%s", "%d", "%.2f", "%lu", "%jd", "%-8x", "{}")
_QUOTES = '«»‹›“”„‘"「」『』'
_OPENING, _CLOSING = "([（«「『“", ")]）»」』”"
_PLACEHOLDER = re.compile(r"%[(\w]|\{\w*\}|</?\w+>|://", re.ASCII)


def _name(random: Random) -> str:
    return "".join(random.choices(string.ascii_lowercase, k=random.randint(4, 8)))


def _number(random: Random, digits: int) -> int:
    return random.randrange(10 ** (digits - 1), 10**digits)


ATOMS: dict[str, Callable[[Random], str]] = {
    "file name": lambda r: f"{_name(r)}.{r.choice(('pdf', 'tar.gz', 'docx', 'py'))}",
    "path": lambda r: r.choice(("/usr/{}/{}", "{}/{}.md", "C:\\{}\\{}")).format(_name(r), _name(r)),
    "address": lambda r: r.choice(("https://{}.example/{}?a=1", "{}@{}.example")).format(
        _name(r), _name(r)
    ),
    "version": lambda r: f"v{_number(r, 1)}.{_number(r, 2)}.{_number(r, 1)}",
    "setting": lambda r: r.choice(("{}=False", "--{}", "{}_ID", "{}()")).format(_name(r).upper()),
    "keys": lambda r: f"{r.choice(('Ctrl', 'Alt+Shift'))}+{r.choice('CKQZ')}",
    "negative number": lambda r: f"-{_number(r, 3)}",
    "grouped number": lambda r: r.choice(" ,\u00a0").join(str(_number(r, n)) for n in (1, 3, 3)),
    "measure": lambda r: f"{_number(r, 3)} {r.choice(('°C', 'km', 'MB', 'kW'))}",
    "named placeholder": lambda r: r.choice(("%({})s", "{{{}}}", "${{{}}}", "{{{{{}}}}}")).format(
        _name(r)
    ),
    "Weblate's placeholder": lambda r: f"[X{_number(r, 2)}X]",
    "company": lambda r: f"{_name(r).title()} {_name(r).title()} Co., Ltd.",
}


@dataclass
class Case:
    """A sentence, with what its translation must keep."""

    text: str
    marker: str = ""
    atoms: list[str] = field(default_factory=list)
    positional: list[str] = field(default_factory=list)
    pairs: list[tuple[str, str, str]] = field(default_factory=list)  # with an atom between them

    def fault(self, translation: str) -> str | None:
        if not translation.startswith(self.marker):
            return "marker"
        if translation.count("\t") != self.text.count("\t"):
            return "tab"
        rest, source = translation, self.text
        for atom in sorted({*self.atoms}, key=len, reverse=True):
            if rest.count(atom) != source.count(atom):
                return "atom"
            rest, source = rest.replace(atom, " "), source.replace(atom, " ")
        if not re.search(".*".join(map(re.escape, self.positional)), translation):
            return "order"
        if len(_PLACEHOLDER.findall(rest)) > len(_PLACEHOLDER.findall(source)):
            return "invented placeholder"
        if not any(map(str.isalpha, rest)):
            return "no words"
        if _is_balanced(source) and not _is_balanced(rest):
            return "unbalanced"
        for opening, atom, closing in self.pairs:
            around = f"{_as_written(opening)}.*{re.escape(atom)}.*{_as_written(closing)}"
            if not re.search(around, translation):
                return "pair"
        return None


def make_case(sentence: str, random: Random) -> Case:
    """Each addition has a fair chance, and there is always an atom."""
    words, case = sentence.split(), Case("")

    def add_atom(start: int, end: int) -> str:
        case.atoms.append(atom := random.choice(list(ATOMS.values()))(random))
        words.insert(random.randint(start, end), atom)
        return atom

    if random.random() < 0.3:
        case.positional = random.sample(_POSITIONAL, 2)
        case.atoms += case.positional
        places = sorted(random.randrange(len(words)) for _ in range(2))
        for shift, (place, placeholder) in enumerate(zip(places, case.positional, strict=True)):
            words.insert(place + shift, placeholder)
    add_atom(min(1, len(words) - 1), len(words) - 1)
    # The new pairs go around plain words, so that they cannot cross the sentence's own.
    plain = [i for i, word in enumerate(words) if word.isalpha()]
    if plain and random.random() < 0.6:
        start = random.choice(plain)
        end = start + 1 + (start + 1 in plain)
        atom = add_atom(start + 1, end)
        first = start
        for opening, closing in random.sample(
            [*map(tuple, _PAIRS), *_EMPHASES], random.randint(1, 2)
        ):
            words[first], words[end] = opening + words[first], words[end] + closing
            case.pairs.append((opening, atom, closing))
            first -= first - 1 in plain
    if random.random() < 0.4:
        case.marker = random.choice(_MARKERS)
    case.text = case.marker + " ".join(words)
    if random.random() < 0.15:
        case.text += "\t" + sentence
    return case


def _as_written(mark: str) -> str:
    """A pattern: the target may have its own style of quotation marks and parentheses."""
    for kind in (_QUOTES + "'’", "(（", ")）"):
        if mark in kind:
            return f"[{kind}]"
    return re.escape(mark)


def _is_balanced(text: str) -> bool:
    waiting = []
    for character in text:
        if character in _OPENING:
            waiting.append(_CLOSING[_OPENING.index(character)])
        elif character in _CLOSING and (not waiting or waiting.pop() != character):
            return False
    return not waiting
