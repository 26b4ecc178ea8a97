"""Builds small models and messages in memory."""

import tempfile
from pathlib import Path

import numpy as np

from tilmach_common.model.vocabulary import Sentences, Vocabulary
from tilmach_common.ngram import kneser_ney
from tilmach_common.ngram.language_model import LanguageModel
from tilmach_common.ngram.trie import NgramTrie
from tilmach_common.v1.common_pb2 import NBestList, TargetToken
from tilmach_decoder.phrase_table import PhraseTable, index_sources
from tilmach_segmenter.segmenter import Segmenter
from tilmach_segmenter.training import train_segmenter


def language_model(sentences, order=3, tokens=()):
    vocabulary = Vocabulary(tokens)
    text = vocabulary.encode(sentences)
    with tempfile.TemporaryDirectory() as folder:
        kneser_ney.estimate(text, len(vocabulary), order).save(Path(folder), vocabulary)
        return LanguageModel.load(Path(folder))


def phrase_table(entries, vocabulary_size):
    """Entries are (source ids, target ids, scores, reordering); all words link to the first."""
    sources = Sentences.of([entry[0] for entry in entries])
    trie = NgramTrie.of(sources, vocabulary_size, int(sources.lengths.max()))
    nodes = trie.nodes_of(sources)
    order = np.argsort(nodes, kind="stable")
    _, targets, scores, reorderings = zip(*(entries[i] for i in order), strict=True)
    words = Sentences.of(targets)
    starts = words.offsets[:-1]
    return PhraseTable(
        *index_sources(trie, nodes[order]),
        records=np.column_stack((starts, words.lengths, starts, range(len(words)))).astype(
            np.uint32
        ),
        scores=np.array(scores, np.float32),
        words=words.words,
        links=np.ones_like(words.words),
        reorderings=np.array(reorderings, np.float32),
    )


def nbest(system, *hypotheses):
    """A hypothesis is a string of words or a list of tokens, or a pair of that and a score."""
    result = NBestList(system=system)
    for hypothesis in hypotheses:
        words, score = hypothesis if isinstance(hypothesis, tuple) else (hypothesis, 0.0)
        first = len(result.tokens)
        for word in words.split() if isinstance(words, str) else words:
            result.tokens.append(TargetToken(text=word) if isinstance(word, str) else word)
        result.hypotheses.add(tokens=range(first, len(result.tokens)), score=score)
    return result


def segmenter_of(lines, gold, language, folder):
    """With no translations to judge by, the first unsupervised setting is kept."""
    train_segmenter([line.split() for line in lines], gold, lambda _: 0, language, folder)
    return Segmenter(folder, language)
