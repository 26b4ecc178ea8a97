"""Gathers the examples that travel with a sentence to its decoders."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, compress, pairwise
from typing import NamedTuple

import tilmach_native as native
from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.evidence.hashed_views import HashedViews, hashed_views, key_hash, token_hashes
from tilmach_common.evidence.learnt import LearntExamples
from tilmach_common.evidence.new_words import NewWord
from tilmach_common.model.vocabulary import table_key
from tilmach_common.v1.common_pb2 import TOKEN_KIND_SUFFIX, SourceToken
from tilmach_common.v1.decoder_pb2 import Evidence
from tilmach_common.v1.segmenter_pb2 import View

_NEAREST = 4  # of the trained examples, and of the learnt ones
_LEAST_SIMILARITY = 0.3  # of a trained example, whose short phrases the table has in any case
_LEAST_TWIN = 0.35  # similarity, of an example that may be the sentence without its negation
_PER_WORD = 2  # further learnt examples
_LEARNT_COUNT = 6.0  # occurrences in training that a fully trusted learnt pair is worth
_FRESH_TRUST = 0.7  # in an edit that was just made, however unlike the sentence it is
_LEAST_TRUST = 0.05  # for learnt examples to be used, if they have no new word to give
_LEAST_IMPORTANCE = 0.1
_LEAST_FIT, _FIT_POWER, _TRAINED_ODDS = 0.05, 5, 5.0


# Some examples: where they are kept, the form of each word that they may have, and their indexes.
_Group = tuple[native.Examples, list[int], list[int]]


class _Weights(NamedTuple):
    """Of one example, as decoder.proto describes them."""

    similarity: float
    recency: float = 0.0
    worth: float = 0.0


def gather_evidence(
    views: Mapping[str, View],
    granularities: Iterable[str],
    trained: TrainedExamples,
    learnt: LearntExamples | None,
) -> dict[str, Evidence]:
    """By granularity. It is empty if no example is of use."""
    hashed = hashed_views(views, trained.view_names)
    words = [token for token in views["word"].tokens if token.kind != TOKEN_KIND_SUFFIX]
    own = [token for token in hashed[0] if not token & 1]
    near = trained.examples.search(hashed, own, _NEAREST, 0)
    trained_fit, trust = _fit(near), 0.0
    near = [(index, similarity) for index, similarity in near if similarity >= _LEAST_SIMILARITY]
    groups = [(trained.examples, own, [index for index, _ in near])]
    weights = [_Weights(similarity) for _, similarity in near]
    choices = []
    if learnt:
        relatives = [_relative(word, learnt) for word in words]
        found = learnt.examples.search(hashed, relatives, _NEAREST, _PER_WORD)
        trust = _fit(found) / (_fit(found) + _TRAINED_ODDS * trained_fit)
        least = 0 if any(word.is_learnt for word in words) else _LEAST_TRUST
        used = {i: _weights(s, learnt.recency(i), trust) for i, s in found}
        used = {i: each for i, each in used.items() if each.worth >= least * _LEARNT_COUNT}
        # The first example of a phrase gives it its links, so the user's come first.
        groups.insert(0, (learnt.examples, relatives, list(used)))
        weights[:0] = used.values()
        worths = [(index, each.worth) for index, each in used.items()]
        choices = native.find_choices(hashed[1], trained.examples, learnt.examples, worths)
        choices = [choice for choice in choices if _may_be_term(words[choice.position])]
    if not weights:
        return {}

    lacking = zip(
        weights, _lacks_negation(views, hashed, groups, trained.view_names[2]), strict=True
    )
    is_unnegated = [lacks and each.similarity >= _LEAST_TWIN for each, lacks in lacking]
    weights = [
        _Weights(0, 0, each.worth) if lacks else each
        for each, lacks in zip(weights, is_unnegated, strict=True)
    ]
    shared = Evidence(weights=[weight for example in weights for weight in example], trust=trust)
    targets: list[int] = []
    for examples, _, indexes in groups:
        tokens, offsets = examples.targets(indexes)
        targets += tokens
        shared.target_lengths.extend(_lengths(offsets))
    usual = (token for choice in choices for token in choice.usual)
    numbers = {token: number for number, token in enumerate(dict.fromkeys(chain(targets, usual)))}
    for choice in choices:
        shared.choices.add(
            word_index=words[choice.position].word_index,
            chosen=map(numbers.__getitem__, choice.chosen),
            usual=map(numbers.__getitem__, choice.usual),
            firmness=choice.firmness,
        )
    shared.words.extend(map(trained.vocabulary.token, numbers))
    shared.targets.extend(map(numbers.__getitem__, targets))
    result = {}
    for name in granularities:
        result[name] = evidence = Evidence()
        evidence.CopyFrom(shared)
        for examples, relatives, indexes in groups:
            view = trained.view_names.index(name)
            tokens, offsets, links, link_offsets = examples.sources(
                indexes, hashed, relatives, view
            )
            evidence.sources.extend(tokens)
            evidence.source_lengths.extend(_lengths(offsets))
            evidence.links.extend(links)
            evidence.link_counts.extend(_lengths(link_offsets))
        if any(is_unnegated):
            _keep_new_words_only(evidence, views[name].tokens, is_unnegated)
    return result


def _lacks_negation(
    views: Mapping[str, View], hashed: HashedViews, groups: Sequence[_Group], aligned: str
) -> list[bool]:
    """Of each example: whether it lacks a morpheme by which the sentence negates.

    Such an example is not near, however alike. Its long phrases would push the negation to an edge.
    """
    negating = set(token_hashes(token for token in views[aligned].tokens if token.negates))
    lacks = []
    for examples, relatives, indexes in groups:
        if negating:
            tokens, offsets, _, _ = examples.sources(indexes, hashed, relatives, 2)
            lacks += [not negating.issubset(tokens[start:end]) for start, end in pairwise(offsets)]
        else:
            lacks += [False] * len(indexes)
    return lacks


def _keep_new_words_only(
    evidence: Evidence, tokens: Sequence[SourceToken], examples: Sequence[bool]
) -> None:
    """Hides the other source tokens of some examples, so that they give no phrase."""
    new = {token.word_index for token in tokens if token.is_learnt}
    kept = set(token_hashes(token for token in tokens if token.word_index in new))
    for start, end in compress(pairwise(accumulate(evidence.source_lengths, initial=0)), examples):
        for place in range(start, end):
            if evidence.sources[place] not in kept:
                evidence.sources[place] = 0


def _may_be_term(word: SourceToken) -> bool:
    """The translations of grammar and of negation depend on the sentence."""
    return word.importance >= _LEAST_IMPORTANCE and not word.negates


def _weights(similarity: float, recency: float, trust: float) -> _Weights:
    trust = max(trust, _FRESH_TRUST * recency)
    # Without trust, a likeness is mostly that of punctuation and common words.
    similarity *= math.sqrt(min(1, 2 * trust))
    return _Weights(similarity, recency * trust, _LEARNT_COUNT * trust)


def _fit(matches: list[tuple[int, float]]) -> float:
    """How well some examples' kind of text suits the sentence."""
    return (
        sum(similarity for _, similarity in matches[:_NEAREST]) / _NEAREST + _LEAST_FIT
    ) ** _FIT_POWER


def _relative(word: SourceToken, learnt: LearntExamples) -> int:
    if word.is_learnt and (form := learnt.new_words.relative(NewWord(word.text, word.negates))):
        word = SourceToken(text=form)
    return key_hash(table_key(word))


def _lengths(offsets: list[int]) -> list[int]:
    return [end - start for start, end in pairwise(offsets)]
