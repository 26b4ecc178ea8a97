"""Converts between text as a memory writes it and as a speech model spells it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import regex
from unicode_rbnf import RbnfEngine

from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.text.language import Language

_WORD = regex.compile(r"[\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*|\d+")
_NUMBER = regex.compile(r"(?<![\d.,])\d{1,4}(?![.,]?\d)")


class Speller:
    """Writes text in a speech model's letters: small ones, with numbers as words and no marks."""

    def __init__(self, language: Language, alphabet: Vocabulary) -> None:
        self._language, self._letters = language, frozenset(alphabet.tokens)
        knows_numbers = language.tag in RbnfEngine.get_supported_languages()
        self._numbers = RbnfEngine.for_language(language.tag) if knows_numbers else None

    def words(self, text: str) -> list[str]:
        if (numbers := self._numbers) and "1" not in self._letters:
            text = _NUMBER.sub(lambda found: f" {numbers.format_number(found[0]).text} ", text)
        return [self._language.fold(word) for word in written_words(text, self._language)]

    def can_spell(self, word: str) -> bool:
        return self._letters.issuperset(word)

    def phrases(self, text: str) -> list[str]:
        """The stretches between the words that cannot be spelt."""
        marked = " ".join(word if self.can_spell(word) else "\n" for word in self.words(text))
        return [phrase for each in marked.split("\n") if (phrase := each.strip())]


def written_words(text: str, language: Language) -> list[str]:
    text = language.in_plain_letters(text)
    visible = regex.sub(r"[\p{Cf}\u0640]", "", unicodedata.normalize("NFC", text))
    return _WORD.findall(visible.replace("’", "'"))


def usual_capitals(sentences: Iterable[str], language: Language) -> dict[str, str]:
    """The words that have capitals nearly everywhere within a sentence, by their small forms."""
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for part in regex.split(r"\p{Sentence_Terminal}", sentence):
            for word in written_words(part, language)[1:]:
                forms[language.fold(word)][word] += 1
    usual = {word: own.most_common(1)[0] for word, own in forms.items()}
    return {
        word: form
        for word, (form, count) in sorted(usual.items())
        if form != word and count > 0.8 * forms[word].total()
    }


def as_written(words: list[str], spellings: Mapping[str, str], longest: int) -> list[str]:
    """Gives words, and runs of up to `longest` of them, their spellings. The longest run wins."""
    written, start = [], 0
    while start < len(words):
        ends = range(min(len(words), start + longest), start, -1)
        end = next((e for e in ends if " ".join(words[start:e]) in spellings), start + 1)
        written.append(spellings.get(" ".join(words[start:end]), words[start]))
        start = end
    return written
