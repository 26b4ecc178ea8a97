"""Lets a system search with pieces of words, while its callers send and get whole words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from tilmach_common.codec.morphs import Morphs, is_suffix
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.common_pb2 import ORIGIN_FORCED, NBestList, TargetToken
from tilmach_common.v1.decoder_pb2 import Evidence, SourceSentence


class InflectedTerm(NamedTuple):
    """A glossary's term, with its own morphs and those of its stand-ins."""

    text: str
    forms: Sequence[Sequence[str]]

    def ending_of(self, stand_in: Sequence[str]) -> Sequence[str]:
        """What follows the part that all forms of its last word share, which may be derived."""
        stem_end = max(place for place, token in enumerate(stand_in) if not is_suffix(token)) + 1
        shared = (Prefix.similarity(stand_in, form) for form in self.forms)
        return stand_in[min((size for size in shared if size >= stem_end), default=len(stand_in)) :]


@dataclass(frozen=True)
class Pieces:
    """The target's morphs, as one system uses them. One that writes words needs them for terms."""

    morphs: Morphs  # into which it cuts words, if it does
    is_written: bool  # whether its table has pieces
    morphemes: Morphs  # in which a term is inflected
    suffix_mark: str = ""  # that sets a suffix apart from an atom, if the language has one

    def tokens(self, words: Sequence[str]) -> list[str]:
        """As the table has them."""
        if not self.is_written:
            return list(words)
        return [token for word in words for token in self.morphs.split(word)]

    def words(self, tokens: Sequence[str]) -> list[str]:
        starts = [place for place, token in enumerate(tokens) if not is_suffix(token)]
        spans = pairwise((*starts, len(tokens)))
        return [self.morphs.join(tuple(tokens[start:end])) for start, end in spans]

    def as_morphemes(self, tokens: Sequence[str]) -> list[str]:
        if self.is_written and self.morphs is self.morphemes:
            return list(tokens)
        return [token for word in self.words(tokens) for token in self.morphemes.split(word)]

    def split(self, sentence: SourceSentence) -> SourceSentence:
        """With its examples' words and its dictionaries' cut."""
        result = SourceSentence()
        result.CopyFrom(sentence)
        for token in result.tokens:
            for sense in token.senses:
                sense.target_tokens[:] = self.tokens(sense.target_tokens)
        if sentence.HasField("evidence"):
            try:
                self._split_evidence(sentence.evidence, result.evidence)
            except IndexError:
                raise InvalidInputError("the evidence's parts do not fit together") from None
        return result

    def join(self, nbest: NBestList, terms: Mapping[int, InflectedTerm], distinct: bool) -> None:
        """`terms` has the term that each of a stand-in's tokens belongs to, by the token's index.

        A hypothesis with a suffix where none can stand is left out, unless all have one.
        """
        tokens, result = list(nbest.tokens), NBestList()
        suffixes = {index for index, token in enumerate(tokens) if is_suffix(token.text)}
        closings = {index for index, token in enumerate(tokens) if token.zone < 0}
        numbers: dict[tuple[int, ...], list[int]] = {}  # of the words that a group becomes
        texts, malformed, rows = list[str](), set[tuple[int, ...]](), []
        for hypothesis in nbest.hypotheses:
            groups = _groups(hypothesis.tokens, suffixes, closings, terms)
            for group in groups:
                if group not in numbers:
                    own, term = [tokens[index] for index in group], terms.get(group[0])
                    if not (term or self._is_well_formed(own)):
                        malformed.add(group)
                        own = own[:1]
                    made = [self._inflected(term, own)] if term else self._words(own)
                    numbers[group] = list(range(len(texts), len(texts) + len(made)))
                    texts += (word.text for word in made)
                    result.tokens.extend(made)
            rows.append((hypothesis, groups))
        seen = set[tuple[str, ...]]()
        for hypothesis, groups in [row for row in rows if malformed.isdisjoint(row[1])] or rows:
            words = [word for group in groups for word in numbers[group]]
            spelling = tuple(map(texts.__getitem__, words))
            if not distinct or spelling not in seen:
                seen.add(spelling)
                features, score = hypothesis.features, hypothesis.score
                result.hypotheses.add(tokens=words, features=features, score=score)
        del nbest.tokens[:], nbest.hypotheses[:]
        nbest.MergeFrom(result)

    def _is_well_formed(self, group: Sequence[TargetToken]) -> bool:
        host, texts = group[0], tuple(token.text for token in group)
        if len(group) == 1:
            return not is_suffix(host.text)
        if host.origin:
            is_possible = self.suffix_mark and host.text[-1:].isalnum()
            return bool(is_possible) and self.morphs.inflections.issuperset(texts[1:])
        return host.text[:1].isalpha() and self.morphs.is_well_formed(texts)

    def _words(self, group: Sequence[TargetToken]) -> list[TargetToken]:
        """An atom or a name stays as it is, so its ending is a token of its own."""
        host, texts = group[0], tuple(token.text for token in group)
        if is_suffix(host.text):
            return []
        sources = sorted({word for token in group for word in token.source_words})
        is_name = self.suffix_mark and host.text[:1].isupper() and len(group) > 1
        if not (host.origin or is_name):
            return [TargetToken(text=self.morphs.join(texts), source_words=sources)]
        if len(group) == 1:
            return [host]
        ending = self.suffix_mark + self.morphs.changes.ending(host.text.lower(), texts[1:])
        others = [word for word in sources if word not in host.source_words]
        return [host, TargetToken(text=ending, source_words=others)]

    def _inflected(self, term: InflectedTerm, group: Sequence[TargetToken]) -> TargetToken:
        """The term gets the suffixes that its stand-in has beyond its base."""
        stand_in = [token.text for token in group]
        ending = term.ending_of(self.as_morphemes(stand_in))
        ending = ending if self.morphemes.inflections.issuperset(ending) else ()
        return TargetToken(
            text=self.morphemes.inflect(term.text, ending, self.suffix_mark),
            source_words=group[0].source_words,
            origin=ORIGIN_FORCED,
            stand_in=self.words(stand_in),
        )

    def _split_evidence(self, evidence: Evidence, result: Evidence) -> None:
        """Each piece gets its word's links."""
        numbers: dict[str, int] = {}
        cut = [
            [numbers.setdefault(token, len(numbers)) for token in self.morphs.split(word)]
            for word in evidence.words
        ]
        result.words[:] = numbers
        del result.targets[:], result.target_lengths[:], result.links[:], result.link_counts[:]
        targets, links = iter(evidence.targets[:]), iter(evidence.links[:])
        for length, count in zip(evidence.target_lengths, evidence.link_counts, strict=False):
            words = [cut[word] for word in islice(targets, length)]
            starts = list(accumulate(map(len, words), initial=0))
            pairs = islice(zip(links, links, strict=False), count)
            own = [end for i, j in pairs for k in range(starts[j], starts[j + 1]) for end in (i, k)]
            result.targets.extend([token for word in words for token in word])
            result.target_lengths.append(starts[-1])
            result.links.extend(own)
            result.link_counts.append(len(own) // 2)
        for choice in result.choices:
            for side in (choice.chosen, choice.usual):
                side[:] = [token for word in side for token in cut[word]]


def _groups(
    tokens: Sequence[int],
    suffixes: set[int],
    closings: set[int],
    terms: Mapping[int, InflectedTerm],
) -> list[tuple[int, ...]]:
    """Each word's tokens, or a stand-in's. A suffix after a closing mark goes inside it."""
    groups: list[tuple[int, ...]] = []
    host = -1
    for token in tokens:
        if host >= 0 and (
            token in suffixes or (token in terms and terms[token] is terms.get(groups[host][0]))
        ):
            groups[host] += (token,)
        else:
            host = host if token in closings else len(groups)
            groups.append((token,))
    return groups
