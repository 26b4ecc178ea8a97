"""Gold lemmas for the glossary benchmark, from treebanks and from gold segmentations."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tilmach_common.text.lines import read_lines

NOUN, VERB, OTHER = "nouns and names", "verbs", "other words"
INFINITIVES = {"ug": ("ماق", "مەك"), "tr": ("mak", "mek"), "kk": ("у",)}
_UYGHUR_LOW_VOWELS = ("ا", "ە")
_UYGHUR_I = "ى"  # what they become before a suffix
_UYGHUR_RAISED_E = "ې"  # or in a word's first syllable
_VOICES = ("Voice=Pass", "Voice=Cau", "Voice=Rcp", "Voice=Coop", "Voice=Rfl")
_INFLECTED_ONLY = "100"  # a category of the Mongolian word lists
# Inflections of the gold sentences that the word lists never have, or spell otherwise.
_OTHER_INFLECTIONS = "ууд үүд нууд нүүд чууд чүүд ны ний ж аад ээд оод өөд лээ лөө нө ье ъя"


class GoldWord(NamedTuple):
    """A word of running text. Without lemmas, it is not judged."""

    text: str
    lemmas: tuple[str, ...] = ()  # a noun's first must be found, and any one of a verb's
    kind: str = OTHER


Sentence = list[GoldWord]


def read_treebank(path: Path, tag: str) -> Iterator[Sentence]:
    """Reads CoNLL-U of the language `tag`, with verbs' lemmas as a dictionary lists them."""
    sentence: Sentence = []
    joined_until = 0
    for line in [*read_lines(path), ""]:
        if not line.strip() and sentence:
            yield sentence
            sentence, joined_until = [], 0
        if not line[:1].isdigit():
            continue
        number, text, lemma, part, _, features, *_ = line.split("\t")
        if "-" in number:  # a word that is annotated in parts
            joined_until = int(number.partition("-")[2])
            sentence.append(GoldWord(text))
        elif "." in number or int(number) <= joined_until:
            continue
        elif lemma == "_":
            sentence.append(GoldWord(text))
        elif part in ("VERB", "AUX"):
            # A glossary treats another voice as another verb, so it need not be found.
            is_plain = part == "VERB" and not any(voice in features for voice in _VOICES)
            lemmas = _dictionary_forms(lemma, tag)
            sentence.append(GoldWord(text, lemmas, VERB if is_plain else OTHER))
        else:
            sentence.append(GoldWord(text, (lemma,), NOUN if part in ("NOUN", "PROPN") else OTHER))


def _dictionary_forms(lemma: str, tag: str) -> tuple[str, ...]:
    """These treebanks give a verb's root, which is often spelt like a noun: gül, rose or laugh."""
    roots = [lemma]
    if tag == "ug" and lemma.endswith(_UYGHUR_LOW_VOWELS):
        roots.append(lemma[:-1] + (_UYGHUR_I if lemma[2:] else _UYGHUR_RAISED_E))
    return tuple(root + suffix for root in roots for suffix in INFINITIVES.get(tag, ("",)))


def read_segmentations(path: Path, word_lists: Path) -> Iterator[Sentence]:
    """Reads Mongolian words or sentences, whose morphs are in dictionary form.

    A word's lemma is what is left without the suffixes that the training list calls inflections.
    If that is several morphs, it is spelt as the gold data spells them anywhere. The sentences
    often leave an inflected word whole, so one that the gold data cuts elsewhere is not judged.
    """
    training = [line.split("\t") for line in read_lines(word_lists / "train.tsv")]
    inflections = {m for _, ms, c in training if c == _INFLECTED_ONLY for m in _morphs(ms)[1:]}
    inflections.update(_OTHER_INFLECTIONS.split())
    sentences = [words for line in read_lines(path) if (words := list(_words(line)))]
    lists = (word for p in word_lists.glob("*.tsv") for s in read_lines(p) for word in _words(s))
    known = [*lists, *(word for sentence in sentences for word in sentence)]
    spellings = {morphs: text for text, morphs in known}
    cut_elsewhere = {text.lower() for text, morphs in known if morphs[1:]}
    for sentence in sentences:
        yield [
            GoldWord(text)
            if len(morphs) == 1 and text.lower() in cut_elsewhere
            else _gold_word(text, morphs, inflections, spellings)
            for text, morphs in sentence
        ]


def _gold_word(
    text: str, morphs: tuple[str, ...], inflections: set[str], spellings: dict[tuple[str, ...], str]
) -> GoldWord:
    size = len(morphs)
    while size > 1 and morphs[size - 1] in inflections:
        size -= 1
    starts = (morphs[:count] for count in range(size, len(morphs) + 1))
    lemmas = [start[0] if len(start) == 1 else spellings.get(start) for start in starts]
    if not lemmas[0]:
        return GoldWord(text)
    kind = VERB if lemmas[0].endswith("х") else NOUN
    return GoldWord(text, tuple(filter(None, lemmas)), kind)


def _morphs(analysis: str) -> tuple[str, ...]:
    return tuple(analysis.replace(" @@", "@@").split("@@"))


def _words(line: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    text, analysis = line.split("\t")[:2]
    words, analyses = text.split(), analysis.replace(" @@", "@@").split()
    if len(words) == len(analyses):
        yield from zip(words, map(_morphs, analyses), strict=True)
