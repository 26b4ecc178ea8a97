"""Generated names, whose every syllable has one Chinese character."""

import itertools
import random

_CONSONANTS = {"b": "ب", "d": "د", "k": "ك", "m": "م", "p": "پ", "s": "س", "t": "ت", "z": "ز"}
_VOWELS = {"i": "ى", "o": "و", "u": "ۇ"}
_CYRILLIC = str.maketrans("bdkmpstziou", "бдкмпстзиоу")
_CHARACTERS = "比博布迪多杜基科库米莫穆皮波普西索苏蒂托图齐佐祖"
SYLLABLES = dict(
    zip(map("".join, itertools.product(_CONSONANTS, _VOWELS)), _CHARACTERS, strict=True)
)


def chinese(name):
    return "".join(SYLLABLES[name[i : i + 2]] for i in range(0, len(name), 2))


def uyghur(name):
    return "".join((_CONSONANTS | _VOWELS)[letter] for letter in name)


def cyrillic(name):
    return name.translate(_CYRILLIC)


def names(count):
    """Of two or three syllables, so a name of four is new."""
    every = ["".join(own) for size in (2, 3) for own in itertools.product(SYLLABLES, repeat=size)]
    return random.Random(0).sample(every, count)


def write_list(path, count=800):
    rows = (f"{name}\t{chinese(name)}\n" for name in names(count))
    path.write_text("".join(rows), encoding="utf-8")
    return path
