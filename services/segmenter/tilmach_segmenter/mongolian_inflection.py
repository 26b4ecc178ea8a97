"""Analyses the Mongolian words of running text that word lists lack, as examples for the ranker.

A list made from a dictionary has stems, derivations and cases, but no conjugated verbs, plurals or
function words. Those follow a short grammar, which is applied here to the list's own stems.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import product

import regex

from tilmach_segmenter.morphology_file import Analysis, GoldWord
from tilmach_segmenter.morphotactics import Morphotactics, Segmentation

# The vowels that A and U stand for in a suffix, by the last of these letters in its base.
_HARMONY = {"а": "ау", "у": "ау", "я": "ау", "о": "оу", "ё": "оу", "э": "эү", "ү": "эү", "ө": "өү"}
_NEUTRAL = "эү"

# An ending has a suffix from each slot of a row. "-" leaves a slot empty.
_CASES = "ын ийн ыг ийг ы ий д т AAс AAр тAй -"
_FINITE_AND_CONVERBS = (
    "ж ч в нA лAA жээ чээ AAд гAAд вAл бAл тAл вч мAгц мAAр сAAр нгAA AAрAй гAAрAй AAч гAAч "
    "AAсAй гAAсAй я е ё сUгAй тUгAй"
)
_VERB_ENDINGS = (
    ("чих -", _FINITE_AND_CONVERBS),
    ("чих -", "сAн дAг х", "гүй -", _CASES, "AA -"),
    ("гAA", "гүй г д -"),
    ("AA", "гүй"),
    ("уулах үүлэх гдAх лцAх лдAх",),  # the voices, which are verbs in their turn
)
_NOUN_ENDINGS = (("UUд нUUд чUUд -", _CASES, "AA -"),)

_FUNCTION_WORDS = """
    би чи та бид тэд эд энэ тэр миний чиний таны манай танай бидний тэдний түүний үүний намайг
    чамайг надад чамд надаас чамаас надтай чамтай минь чинь маань тань нь өөрөө эдгээр тэдгээр
    хэн юу ямар хэзээ хаана хаашаа яагаад хэрхэн хэд хэр аль алив аливаа ийм тийм энд тэнд
    бүгд бүх бүр зарим бусад өөр нэг хоёр гурав дөрөв тав зургаа долоо найм ес арав
    ба буюу бөгөөд болон харин гэвч эсвэл эсэх хэрэв хэрвээ учир тул төдий мөн бас дахиад
    уу үү юү вэ бэ шүү даа дээ доо дөө билээ биз биш бус үгүй үл эс бүү битгий бол юм аж буй бий
    руу рүү луу лүү шиг мэт тухай тулд төлөө дагуу дээр доор дотор гадна дунд дараа өмнө хойно
    хүртэл хамт хооронд орчим гаруй турш тутам дахь дэх нар эсрэг
    одоо өчигдөр маргааш маш их бага тун нэн хамгийн зөвхөн ердөө дандаа үргэлж заавал магадгүй
    арай илүү нэлээд бараг шууд дөнгөж саяхан яг ер огт
"""

_INFINITIVE = regex.compile(r".+[аэоөиуүйяеё]х")
_SHORT_VOWEL = "(?<=[^аэиоуөүяеёю])[аэоөи](?![аэоөй])"
# After the first syllable a short vowel comes, goes and moves: судлах, but судал+сан.
_FLEETING = regex.compile(f"[ьъ]|(?<=[аэиоуөүяеёю].*){_SHORT_VOWEL}")
_BEFORE_VOWEL = regex.compile("(?<=^(?:чих)?[сд])[аэоө](?=[нг][аэоөыи])")  # сан+ыг is сныг
_BEFORE_DATIVE = regex.compile("(?<=х)(?=д$)")  # явах+д is явахад

_LINKS = ("г", "н")  # after a noun these are cases, and before a case only linking letters
_LEAST_FORMS = 3  # in the corpus, of a word that is taken as a new base
_SHORTEST_STEM = 3
_LEAST_VERB_SHARE = 0.02  # of the gold words


def infer_analyses(gold: Collection[Segmentation], words: Collection[str]) -> list[GoldWord]:
    """Analyses those of the words that the gold data lacks and the grammar explains."""
    if not _is_in_dictionary_form(gold):
        return []
    grammar = _Grammar(gold, words)
    listed = {each.word for each in gold}
    unlisted = [word for word in words if word not in listed]
    for word in sorted(unlisted, key=len):  # so that a base comes before its forms
        grammar.learn_base(word)
    return [(word, morphs) for word in unlisted if (morphs := grammar.parse(word))]


def _is_in_dictionary_form(gold: Collection[Segmentation]) -> bool:
    """Other conventions, such as яв+сан for явах+сан, must not be mixed with the grammar's."""
    restored = sum(
        morphs[0].endswith("х") and not pieces[0].endswith("х") for pieces, morphs in gold
    )
    return restored > _LEAST_VERB_SHARE * len(gold)


class _Grammar:
    """Verbs, nouns and words without suffixes: first the gold data's, then the corpus's."""

    def __init__(self, gold: Collection[Segmentation], words: Collection[str]) -> None:
        self._verbs = _Paradigm(_VERB_ENDINGS, words, citation_ending="х")
        self._nouns = _Paradigm(_NOUN_ENDINGS, words)
        self._morphotactics = Morphotactics(gold)
        self._stems = {each.morphs[0] for each in gold}
        self._whole = self._stems | set(_FUNCTION_WORDS.split())
        for pieces, morphs in gold:
            for end in range(1, len(morphs) + 1):
                follows_noun = end > 1 and self._paradigm(morphs[end - 2]) is self._nouns
                if follows_noun and morphs[end - 1] in _LINKS:
                    break
                written = "".join(pieces[:end]) if end > 1 else morphs[0]
                self._paradigm(morphs[end - 1]).add(written, morphs[:end])

    def parse(self, word: str) -> Analysis:
        """Empty if the grammar cannot explain the word."""
        if word in self._whole:
            return (word,)
        return self._verbs.parse(word) or self._nouns.parse(word)

    def learn_base(self, word: str) -> None:
        """Takes the word as a base, if the corpus inflects it and its own analysis is clear."""
        paradigm = self._paradigm(word)
        if paradigm.count_forms(word) < _LEAST_FORMS:
            return
        if morphs := self.parse(word):
            if paradigm is self._verbs or word in self._whole:
                paradigm.add(word, morphs)
        elif not self._may_be_derived(word):
            self._whole.add(word)
            paradigm.add(word, (word,))

    def _paradigm(self, morph: str) -> "_Paradigm":
        return self._verbs if _INFINITIVE.fullmatch(morph) else self._nouns

    def _may_be_derived(self, word: str) -> bool:
        """Such a word is left to the ranker, which the gold data teaches derivation."""
        return any(
            morphs[0] in self._stems
            and len(pieces[0]) >= _SHORTEST_STEM
            and pieces[-1] == morphs[-1]
            and self._paradigm(morphs[-1]) is self._paradigm(word)
            for pieces, morphs in self._morphotactics.candidates(word)
        )


class _Paradigm:
    """The endings of one part of speech, and the bases that take them."""

    def __init__(
        self, rows: Iterable[tuple[str, ...]], words: Iterable[str], *, citation_ending: str = ""
    ) -> None:
        self._citation_ending = citation_ending
        self._endings = {vowels: _spell(rows, vowels) for vowels in set(_HARMONY.values())}
        self._bases: dict[str, Counter[Analysis]] = defaultdict(Counter)  # by skeleton
        self._forms = Counter(
            _FLEETING.sub("", base) for word in words for base, _ in self._cuts(word)
        )

    def add(self, written: str, base: Analysis) -> None:
        self._bases[self._skeleton(written)][base] += 1

    def count_forms(self, written: str) -> int:
        """How many of the corpus's words could be this base with an ending."""
        return self._forms[self._skeleton(written)]

    def parse(self, word: str) -> Analysis:
        """A known base and the longest ending. Empty if there is none."""
        for written, suffixes in self._cuts(word):
            if bases := self._bases.get(_FLEETING.sub("", written)):
                # барьсан is from барих, and барсан from барах.
                is_soft = written.endswith(("ь", "и"))
                fitting = [base for base in bases if base[-1].endswith(("их", "ь", "и")) == is_soft]
                spelt = [base for base in bases if base == (written,)]
                return max(spelt or fitting or bases, key=bases.__getitem__) + suffixes
        return ()

    def _cuts(self, word: str) -> Iterator[tuple[str, Analysis]]:
        vowels = _HARMONY.get(word[0], _NEUTRAL)
        for end in range(2, len(word)):
            vowels = _HARMONY.get(word[end - 1], vowels)
            if word[end:] in self._endings[vowels]:
                yield word[:end], self._endings[vowels][word[end:]]

    def _skeleton(self, written: str) -> str:
        return _FLEETING.sub("", written.removesuffix(self._citation_ending))


def _spell(rows: Iterable[tuple[str, ...]], vowels: str) -> dict[str, Analysis]:
    """Each ending's suffixes, by its spelling."""
    low, high = vowels[0], vowels[1]
    endings: dict[str, Analysis] = {}
    for row in rows:
        slots = (slot.replace("A", low).replace("U", high).split() for slot in row)
        for choice in product(*slots):
            suffixes = [suffix for suffix in choice if suffix != "-"]
            spelling = _BEFORE_DATIVE.sub(low, _BEFORE_VOWEL.sub("", "".join(suffixes)))
            # The infinitive's х is already in the verb's dictionary form.
            endings.setdefault(spelling, tuple(suffix for suffix in suffixes if suffix != "х"))
    return endings
