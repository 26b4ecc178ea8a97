"""The training corpus in numbers: the target side, and the source side in each granularity."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tilmach_common.model.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.model.vocabulary import (
    RESERVED,
    Ids,
    Sentences,
    Vocabulary,
    free_key,
    offsets_of,
    table_key,
)
from tilmach_common.ngram import kneser_ney
from tilmach_common.ngram.language_model import BackoffModel
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence

LM_ORDER = 6

Split = Callable[[str], Sequence[str]]  # gives a word's tokens


@dataclass(frozen=True)
class TargetText:
    """The target's words, and the tokens that they are cut into."""

    vocabulary: Vocabulary
    tokens: Sentences
    words: Sentences  # numbered on their own; only the aligner reads them
    first_tokens: Ids  # the position of each word's first token, then the end

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]], split: Split) -> "TargetText":
        word_vocabulary, vocabulary = Vocabulary(), Vocabulary()
        words = word_vocabulary.encode(sentences)
        spellings = vocabulary.encode(
            split(word) if word else () for word in word_vocabulary.spellings()
        )
        sizes = spellings.lengths[words.words]
        first_tokens = offsets_of(sizes)
        tokens = spellings.words[_runs(spellings.offsets[words.words], sizes)]
        return cls(vocabulary, Sentences(tokens, first_tokens[words.offsets]), words, first_tokens)

    def language_model(self) -> BackoffModel:
        return kneser_ney.estimate(self.tokens, len(self.vocabulary), LM_ORDER)

    def to_words(self, source: Sentences, by_token: Alignment) -> Alignment:
        """Turns the links to a word's tokens into links to the word."""
        sources, tokens = AlignedCorpus(source, self.tokens, []).linked_positions(by_token)
        words = np.searchsorted(self.first_tokens, tokens, side="right") - 1
        return Alignment.of_positions(source, self.words, sources, words)

    def to_tokens(self, source: Sentences, by_word: Alignment) -> Alignment:
        """Turns each link to a word into links to all its tokens."""
        _, words = AlignedCorpus(source, self.words, [by_word]).linked_positions(by_word)
        sizes = np.diff(self.first_tokens)[words]
        offsets = offsets_of(sizes)[by_word.offsets]
        targets = _runs(self.first_tokens[words], sizes)
        targets -= np.repeat(self.tokens.offsets[:-1], np.diff(offsets))
        return Alignment(np.column_stack((np.repeat(by_word.links[:, 0], sizes), targets)), offsets)


def source_texts(
    sentences: Iterable[SegmentedSentence], granularities: Iterable[str]
) -> dict[str, tuple[Vocabulary, Sentences]]:
    parts = {name: (Vocabulary(), array("I"), array("I")) for name in granularities}
    for sentence in sentences:
        for name, (vocabulary, words, lengths) in parts.items():
            tokens = sentence.views[name].tokens
            words.extend([vocabulary.add(table_key(token)) for token in tokens])
            lengths.append(len(tokens))
    return {
        name: (vocabulary, Sentences(np.array(words, np.uint32), offsets_of(lengths)))
        for name, (vocabulary, words, lengths) in parts.items()
    }


def with_free_characters(vocabulary: Vocabulary, text: Sentences) -> tuple[Vocabulary, Sentences]:
    merged = Vocabulary()
    ids = [*range(RESERVED), *(merged.add(free_key(key)) for key in vocabulary.tokens)]
    return merged, Sentences(np.array(ids, np.uint32)[text.words], text.offsets)


def _runs(starts: Ids, lengths: Ids) -> Ids:
    """The ranges from each start, end to end."""
    offsets = offsets_of(lengths)
    # The subtraction may wrap around, and the addition wraps back.
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1], dtype=np.uint32)
