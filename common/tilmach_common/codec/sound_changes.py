"""Spells a new word from its morphs, with the harmony and stem changes of known words."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.distance import Prefix

Analysis = tuple[str, ...]

_END = ""  # follows the last morph
_SMOOTHING = 0.3
_LEAST_HARMONY = 0.5  # a vowel's uses in a context, against the commonest one's
_LEAST_SHARE = 0.01  # of a suffix's uses
_LEAST_STEMS = 3  # that show a change, for other stems to get it


class SoundChanges:
    """Learns from words that are cut into pieces, each of which stands for a morph."""

    def __init__(self, words: Iterable[tuple[Analysis, Analysis]], vowels: str) -> None:
        self._vowels = frozenset(vowels)
        self._spellings = defaultdict[str, Counter[str]](Counter)  # of each suffix
        # The traits of a suffix's spelling, and a stem's old and new ends, in each context.
        self._traits = defaultdict[tuple[str, ...], Counter[str]](Counter)
        self._changes = defaultdict[tuple[str, ...], Counter[tuple[str, str]]](Counter)
        stems, suffixes = set(), set()
        for pieces, morphs in words:
            stems.add((morphs[0], pieces[0], morphs[1], pieces[1][0]))
            for i in range(1, len(morphs)):
                following = morphs[i + 1] if i + 1 < len(morphs) else _END
                suffixes.add((morphs[i], "".join(pieces[:i]), following, pieces[i]))
        for stem, written, following, letter in stems:
            kept = Prefix.similarity(stem, written)
            for context in self._stem_contexts(stem, following, letter):
                self._changes[context][stem[kept:], written[kept:]] += 1
        for morph, before, following, written in suffixes:
            self._spellings[morph][written] += 1
            for context, trait in self._clues(morph, before, following, written):
                self._traits[context][trait] += 1
                self._traits[context[:2]][trait] += 1

    def spell(self, stem: str, suffixes: Sequence[str]) -> str:
        # A vowel that is weakened still decides the harmony.
        ending = self.ending(stem, suffixes)
        changed = self._changed(stem, suffixes[0], ending[0]) if ending else stem
        has_other_end = (changed[-1] in self._vowels) != (stem[-1] in self._vowels)
        return changed + (self.ending(changed, suffixes) if has_other_end else ending)

    def ending(self, word: str, suffixes: Sequence[str]) -> str:
        """How the suffixes are written after a word that does not change."""
        text = word
        for morph, following in zip(suffixes, (*suffixes[1:], _END), strict=False):
            text += self._spelling(morph, text, following)
        return text[len(word) :]

    def fits(self, word: str, suffix: str) -> bool:
        """Whether it has been seen after such a vowel, and after a word that ends in this way."""
        clues = self._clues(suffix, word, _END, self._spelling(suffix, word, _END) or word)
        return all(self._traits.get(context, Counter())[trait] for context, trait in clues[:2])

    def follows_vowel(self, suffix: str, letter: str) -> bool:
        """False if the letter is a vowel after which the suffix is all but unknown."""
        seen = self._traits.get((suffix, "letter", letter), Counter()).total()
        usual = self._spellings.get(suffix, Counter()).total()
        return letter not in self._vowels or seen >= _LEAST_SHARE * usual

    def spellings(self, morph: str) -> Iterable[str]:
        return self._spellings.get(morph, ())

    def _spelling(self, morph: str, before: str, following: str) -> str:
        """By naive Bayes, so that one context may fix the vowel and another a consonant."""
        usual = self._spellings.get(morph, Counter())

        def rank(written: str) -> tuple[bool, float]:
            clues, total = self._clues(morph, before, following, written), math.log(usual[written])
            for context, trait in clues:
                prior = self._traits[context[:2]][trait] / usual.total()
                seen = self._traits.get(context, Counter())[trait]
                total += math.log(seen / prior + _SMOOTHING)
            # Harmony comes first: a rare spelling may be another suffix that training took for it.
            context, vowel = clues[0]
            vowels = self._traits.get(context, Counter())
            return vowels[vowel] >= _LEAST_HARMONY * max(vowels.values(), default=0), total

        best = max(sorted(usual), key=rank, default="")
        return best and self._assimilated(morph, before[-1], best)

    def _assimilated(self, morph: str, letter: str, written: str) -> str:
        """With -deki and -taki known, and only t after k, this makes -teki."""
        starts = self._traits.get((morph, "letter", letter), Counter())
        if len(starts) != 1 or self._vowels & {letter, written[0]}:
            return written
        return (next(iter(starts)) or written[0]) + written[1:]

    def _changed(self, stem: str, following: str, letter: str) -> str:
        for context in self._stem_contexts(stem, following, letter):
            seen = self._changes.get(context, Counter())
            if seen.total() >= (1 if context[0] == stem else _LEAST_STEMS):
                old, new = max(sorted(seen), key=seen.__getitem__)
                if stem.endswith(old) and len(stem) > len(old):
                    return stem[: len(stem) - len(old)] + new
        return stem

    def _stem_contexts(self, stem: str, following: str, letter: str) -> Iterator[tuple[str, ...]]:
        """The most exact first. A word of one syllable often keeps its sounds."""
        sound = "vowel" if letter in self._vowels else "consonant"
        yield stem, following
        yield stem, sound
        length = str(sum(each in self._vowels for each in stem) > 1)
        for end in (f"-{stem[-3:]}", f"-{stem[-2:]}", f"-{stem[-1]}"):
            yield end, length, following
            yield end, length, sound

    def _clues(
        self, morph: str, before: str, following: str, written: str
    ) -> list[tuple[tuple[str, ...], str]]:
        """Each context of a suffix, with the trait of this spelling that it bears on."""
        vowels, own = ("".join(filter(self._vowels.__contains__, s)) for s in (before, written))
        start = "" if written[0] in self._vowels else written[0]
        return [
            ((morph, "vowel", vowels[-1:]), own[:1]),
            ((morph, "sound", str(before[-1] in self._vowels)), str(len(written))),
            ((morph, "vowels", vowels[-2:]), own),
            ((morph, "letter", before[-1]), start),
            ((morph, "word", before), written),
            ((morph, "next", following), written[-2:]),
        ]
