"""Uyghur: presentation forms, tatweel, and its three alphabets, and vowel weakening."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import regex
from umsc import UgMultiScriptConverter

from tilmach_common.text.language import Language
from tilmach_common.text.scripts import script_of
from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import TOKEN_KIND_PUNCTUATION

_TATWEEL = "\u0640"
# NFKC would turn the forms of ە into U+0647, a letter that Uyghur does not use.
_BEFORE_NFKC = str.maketrans(
    {"\ufee9": "\u06d5", "\ufeea": "\u06d5", "\ufeeb": "\u06be", "\ufeec": "\u06be", _TATWEEL: None}
)
# A line in Latin letters has Latin punctuation, and a model should know both as one.
_PUNCTUATION = {",": "،", ";": "؛", "?": "؟"}
_STRAY_SPACE = regex.compile(" (?=[،؛؟»›])|(?<=[«‹]) ")
_NAME_WITH_SUFFIX = regex.compile(r"([\p{Latin}\d]+)(\p{Arabic}+)")
# Endings of number, possession, case and order.
_ENDINGS = (
    "(?:ل[اەى]ر|نىڭ|نى|[غقگك](?:[اە]|ىچە)|[دت](?:[اە]|ىن|ىكى|ەك|ۇر)|س?ى|ى?مىز|ى?ڭ(?:ىز)?|ىم"
    "|ل[ىۇۈ][قك]|چە|مۇ|ى?نچى){1,4}"
)
_UMSC_NAMES = {"ARABIC": "UAS", "LATIN": "ULS", "CYRILLIC": "UCS"}
_LATIN_VARIANTS = str.maketrans("ë’", "é'")

_A, _E, _I, _RAISED_E, _U, _FRONT_U = "ا", "ە", "ى", "ې", "ۇ", "ۈ"
_BACK, _FRONT = f"{_A}{_U}وغ", f"{_E}{_FRONT_U}ۆگ"
_VOWELS = f"{_A}{_E}{_I}{_RAISED_E}{_U}{_FRONT_U}وۆ"
_VOWEL, _CONSONANT = f"[{_VOWELS}]", f"[^{_VOWELS}]"
# In an open syllable that is not last, a and e become ë in a word's first syllable and i later.
_WEAK_VOWEL = regex.compile(f"(?:{_RAISED_E}|(?<={_VOWEL}.+){_I})(?={_CONSONANT}?$)")
_TWO_CONSONANTS = re.compile(f"{_VOWEL}{_CONSONANT}{{2}}")
_HARMONIC = re.compile(f"[{_BACK}{_FRONT}]")
_DISHARMONY = 0.1  # some suffixes have one form only, and loans break the rule


class Uyghur(Language):
    """Normalises Uyghur spelling, converts its scripts, and undoes vowel weakening."""

    scripts = tuple(_UMSC_NAMES)
    _visible_format_characters = ""
    # A hyphen between a number and a word makes an ordinal: 5-بەت is "page 5".
    _marked_suffix = regex.compile(
        rf"(?|[-\u2010\u2011]?({_ENDINGS})(?!\p{{L}})|(?<=\d) ?(-) ?(?=\p{{Arabic}}))"
    )

    def fold(self, surface: str) -> str:
        return _PUNCTUATION.get(surface) or surface.lower()

    def join(self, tokens: Sequence[str]) -> str:
        return _STRAY_SPACE.sub("", super().join(tokens))

    def transliterate(self, word: str, script: str) -> str | None:
        source, target = _UMSC_NAMES.get(script_of(word)), _UMSC_NAMES.get(script)
        if not source or not target:
            return None
        return str(UgMultiScriptConverter(source, target)(word.lower().translate(_LATIN_VARIANTS)))

    def phonetic(self, word: str) -> str:
        """Arabic letters say nothing of Uyghur's vowels to a general transliterator."""
        return self.transliterate(word, "CYRILLIC") or word

    def unweakened_stems(self, stem: str, ending: str) -> dict[str, float]:
        """bali+si may be from bala, bësh+i from bash, and oghl+i from oghul."""
        if not ending or (stem[-1] not in _VOWELS and ending[0] not in _VOWELS):
            return {}
        if _TWO_CONSONANTS.fullmatch(stem[-3:]):
            return {stem[:-1] + vowel + stem[-1]: 1.0 for vowel in (_I, _U, _FRONT_U)}
        weak = _WEAK_VOWEL.search(stem, max(0, len(stem) - 2))
        if not weak:
            return {}
        harmonic = _HARMONIC.search(ending)
        return {
            stem[: weak.start()] + vowel + stem[weak.end() :]: (
                _DISHARMONY if harmonic and harmonic[0] not in kind else 1.0
            )
            for vowel, kind in ((_A, _BACK), (_E, _FRONT))
        }

    def _normalise(self, word: str) -> str:
        is_plain = _TATWEEL not in word and unicodedata.is_normalized("NFKC", word)
        return word if is_plain else super()._normalise(word.translate(_BEFORE_NFKC))

    def _make_words(self, text: str, start: int) -> Iterator[Word]:
        if text.strip(_TATWEEL):
            yield from super()._make_words(text, start)
        else:
            yield Word(TOKEN_KIND_PUNCTUATION, "—", start, start + len(text))

    def _split_marked_suffixes(self, word: Word) -> Word:
        match = _NAME_WITH_SUFFIX.fullmatch(word.surface)
        return word._replace(surface=match[1], suffixes=(match[2],)) if match else word
