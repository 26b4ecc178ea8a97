"""Finds the fonts of a folder that can print a language."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont, features

from tilmach_common.errors import InvalidInputError, TilmachError

_SUFFIXES = (".ttf", ".otf", ".ttc")
_LEAST_COVERAGE = 0.97  # of the letters of the text, of which some are in foreign names


@dataclass(frozen=True)
class Font:
    """A font file, and the characters that it has."""

    path: Path
    family: str
    characters: frozenset[str]

    def sized(self, pixels: float) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.path, pixels, layout_engine=ImageFont.Layout.RAQM)

    def printable(self, text: str) -> str:
        """Without the words that would be printed with an empty box."""
        return " ".join(word for word in text.split() if self.characters.issuperset(word))


def font_files(folder: Path) -> list[Path]:
    if not folder.exists():
        raise InvalidInputError(f"{folder} does not exist. --ocr takes a folder of fonts.")
    paths = folder.rglob("*") if folder.is_dir() else [folder]
    files = sorted(path for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file())
    if not files:
        raise InvalidInputError(f"{folder} has no font file ({', '.join(_SUFFIXES)})")
    return files


def find_fonts(folder: Path, counts: Counter[str]) -> list[Font]:
    """Those that have nearly all letters of a text with these `counts` of characters."""
    if not features.check("raqm"):
        raise TilmachError(
            "printing text to learn from needs the FriBiDi library. On Debian or Ubuntu, run: "
            "apt install libfribidi0"
        )
    letters = Counter({each: count for each, count in counts.items() if each.isalpha()})
    fonts = list(filter(None, map(open_font, font_files(folder))))
    if not fonts:
        raise InvalidInputError(f"every font file in {folder} is damaged")

    def covered(font: Font) -> int:
        return sum(count for each, count in letters.items() if each in font.characters)

    if suitable := [font for font in fonts if covered(font) >= _LEAST_COVERAGE * letters.total()]:
        return suitable
    best = max(fonts, key=covered)
    lacking = [each for each, _ in letters.most_common() if each not in best.characters]
    raise InvalidInputError(
        f"no font in {folder} has the letters of the source text. The nearest, {best.path.name}, "
        f"lacks {' '.join(lacking[:10])}"
    )


def open_font(path: Path) -> Font | None:
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it remarks on harmless flaws
    try:
        with TTFont(path, fontNumber=0, lazy=True) as file:
            characters = frozenset(map(chr, file.getBestCmap() or ()))
        family = ImageFont.truetype(path).getname()[0]
    except Exception:  # a damaged font can raise anything
        return None
    return Font(path, family or path.stem, characters)
