"""Gives a phrase of its own to each source token that extraction would leave without one.

A rare word often shares its links with a neighbour. Anywhere else it could then only be copied.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.model.vocabulary import Sentences

_WEIGHT = 0.2  # of the pair that it is cut from


def with_lone_words(corpus: AlignedCorpus, max_target_length: int) -> AlignedCorpus:
    """Adds a pair for each: the token, and the longest run of target tokens that it links to."""
    source, target = corpus.source, corpus.target
    has_phrase = np.zeros(int(source.words.max()) + 1, np.bool_)
    for alignment in corpus.alignments:
        has_phrase[source.words[_stands_alone(corpus, alignment, max_target_length)]] = True
    runs: dict[int, tuple[int, range]] = {}  # by token: its position, and the run
    for alignment in corpus.alignments:
        links = np.column_stack(corpus.linked_positions(alignment))
        previous, run = None, range(0)
        for place, linked in sorted(links[~has_phrase[source.words[links[:, 0]]]].tolist()):
            goes_on = place == previous and linked == run.stop and len(run) < max_target_length
            previous, run = place, range(run.start if goes_on else linked, linked + 1)
            word = int(source.words[place])
            if word not in runs or len(run) > len(runs[word][1]):
                runs[word] = place, run
    if not runs:
        return corpus
    links_added = Alignment.of([(0, j) for j in range(len(run))] for _, run in runs.values())
    translations = Sentences.of(target.words[run.start : run.stop] for _, run in runs.values())
    weights = corpus.token_weights(source)
    added = _WEIGHT * weights[[place for place, _ in runs.values()]]
    own = np.ones(len(source)) if corpus.weights is None else corpus.weights
    return replace(
        corpus,
        source=Sentences.joined([source, Sentences.of([word] for word in runs)]),
        target=Sentences.joined([target, translations]),
        alignments=[_joined(alignment, links_added) for alignment in corpus.alignments],
        weights=np.concatenate((own, added)),
    )


def _stands_alone(corpus: AlignedCorpus, alignment: Alignment, longest: int) -> NDArray[np.bool_]:
    """Of each source position: whether no other has a link within the span of its links."""
    sources, targets = corpus.linked_positions(alignment)
    firsts, lasts = corpus.linked_spans(alignment)
    links_before = np.cumsum(np.bincount(targets + 1, minlength=len(corpus.target.words) + 1))
    own = np.bincount(sources, minlength=len(firsts))
    is_sole = links_before[lasts + 1] - links_before[firsts] == own
    return np.asarray(is_sole & (own > 0) & (lasts - firsts < longest))


def _joined(first: Alignment, second: Alignment) -> Alignment:
    offsets = np.concatenate((first.offsets, first.offsets[-1] + second.offsets[1:]))
    return Alignment(np.concatenate((first.links, second.links)), offsets)
