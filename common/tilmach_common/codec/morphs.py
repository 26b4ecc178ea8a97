"""Cuts target words into the pieces that some systems write, and joins those into words."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

from rapidfuzz.distance import Prefix

from tilmach_common.codec.sound_changes import Analysis, SoundChanges
from tilmach_common.model.storage import StoredSettings

# No word holds a control character.
SUFFIX = "\t"  # starts a suffix's token
NEGATING = "\v"  # ends the token of a morph that negates

_SHORTEST_HEAD, _LONGEST_WORD = 3, 50
_LEAST_WORDS = 3  # that show one suffix after another, for a term to get it there
_INFLECTIONS = 40  # the commonest suffixes; a rarer one may make another word


def is_suffix(token: str) -> bool:
    return token.startswith(SUFFIX)


@dataclass(frozen=True)
class Morphs(StoredSettings):
    """One way to cut the target's words. A suffix is one token, however harmony spells it."""

    words: dict[str, tuple[Analysis, Analysis]]  # each one's pieces, and its tokens
    whole: list[str]  # the corpus's other words
    vowels: str
    # The suffixes that the corpus sets apart from each name or number, as in Calc'ta.
    marked: dict[str, list[str]] = field(default_factory=dict)

    def split(self, word: str) -> Analysis:
        if word in self.words:
            return self.words[word][1]
        is_new = word not in self._whole and word.isalpha() and len(word) <= _LONGEST_WORD
        return self._split_new(word) if is_new else (word,)

    def stem(self, word: str) -> Analysis:
        return self.split(word)[:1]

    def join(self, tokens: Analysis) -> str:
        """An attested word if there is one."""
        if tokens in self._by_tokens:
            return self._by_tokens[tokens]
        stem = tokens[0].removesuffix(NEGATING)
        return self._spell(stem, tokens[1:]) if tokens[1:] else stem

    def is_well_formed(self, tokens: Analysis) -> bool:
        """Whether known words have each of its suffixes in such a place, and after such sounds."""
        if tokens in self._by_tokens:
            return True
        return all(pair in self._sequences for pair in pairwise(("", *tokens[1:]))) and all(
            self.changes.fits(self.join(tokens[:end]), tokens[end]) for end in range(1, len(tokens))
        )

    def inflect(self, term: str, suffixes: Sequence[str], mark: str = "") -> str:
        """Adds suffixes to the last word of a term, which may have the first of them already.

        `mark` sets them apart from a name that the corpus sets them apart from, or does not know.
        """
        *first, last = term.split(" ")
        if first and suffixes and last.endswith(tuple(self.changes.spellings(suffixes[0]))):
            suffixes = suffixes[1:]
        if not suffixes or not last[-1].isalpha():
            return term
        lower = last.lower()
        own = self.split(lower)
        word = self._by_tokens.get((*own, *suffixes), "")
        last_suffix = own[-1] if own[-1] in self.inflections else ""
        if not word and last_suffix and self._sequences[last_suffix, suffixes[0]] < _LEAST_WORDS:
            # A plural goes inside a compound's ending, and nothing follows an infinitive's.
            word = self._by_tokens.get((*own[:-1], *suffixes, last_suffix), "")
            if not word:
                return term
        changes, suffix = self.changes, suffixes[0]
        if not (word or (changes.fits(lower, suffix) and changes.follows_vowel(suffix, lower[-1]))):
            return term
        if mark and last != lower and not word:
            return term + self.marked_suffix(last, mark + self.changes.ending(lower, suffixes))
        word = word or self._spell(lower, tuple(suffixes))
        kept = Prefix.similarity(lower, word)
        return " ".join((*first, last[:kept] + word[kept:]))

    def marked_suffix(self, host: str, suffix: str) -> str:
        """Spells a suffix such as 'de to suit its host, which a language model may not know."""
        wanted = self._tails.get(suffix[1:])
        if not wanted or suffix in self.marked.get(host, ()):
            return suffix
        # A number or an acronym is read otherwise than it is written, mostly by its last sign.
        is_read_as_written = host.isalpha() and any(letter in self.vowels for letter in host)
        for name in (host,) if is_read_as_written else (host, host[-1]):
            for seen in self.marked.get(name, ()):
                if self._tails.get(seen[1:]) == wanted:
                    return seen
        is_known = is_read_as_written and self.changes.fits(host.lower(), wanted[0])
        return suffix[0] + self.changes.ending(host.lower(), wanted) if is_known else suffix

    @cached_property
    def changes(self) -> SoundChanges:
        plain = ((p, (t[0].removesuffix(NEGATING), *t[1:])) for p, t in self.words.values())
        return SoundChanges((each for each in plain if each[1][1:]), self.vowels)

    @cached_property
    def inflections(self) -> frozenset[str]:
        counts = Counter(
            token
            for _, tokens in self.words.values()
            for token in tokens[1:]
            if token[-1] != NEGATING
        )
        return frozenset(token for token, _ in counts.most_common(_INFLECTIONS))

    @cached_property
    def _spell(self) -> Callable[[str, Analysis], str]:
        return lru_cache(maxsize=1 << 16)(self.changes.spell)

    @cached_property
    def _split_new(self) -> Callable[[str], Analysis]:
        return lru_cache(maxsize=1 << 16)(self._guess)

    def _guess(self, word: str) -> Analysis:
        """The longest known beginning that a known ending follows."""
        for cut in range(len(word) - 1, _SHORTEST_HEAD - 1, -1):
            if word[:cut] in self._heads and word[cut:] in self._tails:
                tokens = self._heads[word[:cut]] + self._tails[word[cut:]]
                if self.join(tokens) == word:
                    return tokens
        return (word,)

    @cached_property
    def _sequences(self) -> Counter[tuple[str, str]]:
        return Counter(p for _, tokens in self.words.values() for p in pairwise(("", *tokens[1:])))

    @cached_property
    def _whole(self) -> frozenset[str]:
        return frozenset(self.whole)

    @cached_property
    def _by_tokens(self) -> dict[Analysis, str]:
        return {tokens: word for word, (_, tokens) in self.words.items()}

    @cached_property
    def _heads(self) -> dict[str, Analysis]:
        heads: dict[str, Analysis] = {word: (word,) for word in self.whole}
        for pieces, tokens in reversed(self.words.values()):  # so that the commonest wins
            heads.update(("".join(pieces[:i]), tokens[:i]) for i in range(1, len(pieces) + 1))
        return heads

    @cached_property
    def _tails(self) -> dict[str, Analysis]:
        return {
            "".join(pieces[i:]): tokens[i:]
            for pieces, tokens in reversed(self.words.values())
            for i in range(1, len(pieces))
        }
