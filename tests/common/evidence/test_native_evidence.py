"""The index, the aligner and the search with evidence, against answers reached another way."""

import random
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tilmach_native as native
from support import toy_corpus
from tilmach_common.errors import InvalidInputError
from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.rpc.decoder_input import decoder_input
from tilmach_common.text.languages import get_language
from tilmach_decoder.decoder import Decoder
from tilmach_decoder.features import EVIDENCE
from tilmach_segmenter.segmenter import Segmenter
from tilmach_training.tuning.replay import Replay

sentences = st.lists(st.integers(1, 9).map(lambda word: 2 * word), min_size=1, max_size=8)


def edit_distance(first, second):
    if not first or not second:
        return len(first) + len(second)
    return min(
        edit_distance(first[1:], second[1:]) + (first[0] != second[0]),
        edit_distance(first[1:], second) + 1,
        edit_distance(first, second[1:]) + 1,
    )


@given(
    st.lists(sentences.map(lambda s: s[:5]), min_size=1, max_size=8), sentences.map(lambda s: s[:5])
)
def test_the_nearest_example_is_the_one_that_a_full_comparison_finds(corpus, query):
    examples = native.Examples(3)
    for sentence in corpus:
        examples.add([sentence] * 3, [5], [])
    best = max(1 - edit_distance(s, query) / max(len(s), len(query)) for s in corpus)
    found = examples.search([query] * 3, query, 1, 0)
    assert (found[0][1] if found else 0) == pytest.approx(best, abs=1e-6)


def test_a_removed_document_is_not_found():
    index = native.InvertedIndex()
    first, second = index.add([1, 2]), index.add([1, 2, 3])
    assert index.search([1, 2], 5) == [first, second]
    index.remove(first)
    assert index.search([1, 2], 5) == [second]


def test_the_aligner_recovers_a_known_order_and_pairs_the_two_new_words():
    chance, examples, aligner = random.Random(0), native.Examples(3), native.HmmAligner()
    for _ in range(300):  # word 2n is translated as 100 + n, in reverse order
        words = chance.sample(range(1, 40), 5)
        links = [place for i in range(5) for place in (i, 4 - i)]
        examples.add([[2 * word for word in words]] * 3, [100 + w for w in reversed(words)], links)
    examples.count_in(aligner, 0, len(examples), 1)
    links = aligner.align([[2, 4, 1_000, 6]] * 3, [103, 999, 102, 101], [1] * 4)
    assert links == [0, 3, 1, 2, 2, 1, 3, 0]


@given(sentences, st.lists(st.integers(1, 3), min_size=1, max_size=6), st.randoms())
def test_no_target_word_is_only_partly_linked(source, lengths, chance):
    target = [chance.randrange(5, 12) for _ in range(sum(lengths))]
    examples, aligner = native.Examples(3), native.HmmAligner()
    examples.add([source] * 3, target, [0, 0, len(source) - 1, len(target) - 1])
    examples.count_in(aligner, 0, 1, 1)
    linked = set(aligner.align([source] * 3, target, lengths)[1::2])
    for start, end in pairwise(accumulate(lengths, initial=0)):
        assert len(linked.intersection(range(start, end))) in (0, end - start)


def test_a_new_word_is_linked_to_what_keeps_it_company():
    """No earlier pair has a link for it, and its place in the last one is misleading."""
    trained, learnt, base = native.Examples(3), native.Examples(3), native.HmmAligner()
    for word in range(1, 200):
        trained.add([[2 * word, 2 * word + 2]] * 3, [word, word + 1], [0, 0, 1, 1])
    trained.count_in(base, 0, len(trained), 1)
    aligner, last = native.HmmAligner(base), ([[1_000, 1_002]] * 3, [777, 555], [1, 1])
    assert aligner.align(*last) == [0, 0, 1, 1]
    for other in range(3):
        learnt.add([[1_000, 2_000 + 2 * other]] * 3, [555, 900 + other], [])
    learnt.count_in(aligner, 0, len(learnt), 1)
    assert aligner.align(*last) == [0, 1, 1, 0]
    learnt.count_in(aligner, 0, len(learnt), -1)
    assert aligner.align(*last) == [0, 0, 1, 1]


@pytest.fixture(scope="module")
def with_evidence(model):
    """Test sentences after the earlier ones were learnt, with another word for the verb."""
    languages = get_language("ug"), get_language("zh")
    replay = Replay(Segmenter.of_model(model), TrainedExamples.of_model(model), *languages, [])
    inputs = []
    for source, target in toy_corpus.TEST:
        sentence, evidence = replay.prepare(source)
        inputs.append(decoder_input(sentence.views["stem"].tokens, evidence=evidence["stem"]))
        replay.learn(source, target.replace("看见", "瞧见了"))
    return inputs


def test_the_search_ranks_by_the_features_that_it_reports(model, with_evidence):
    """The search adds up the rewards in steps, and the list counts them again from the text."""
    tuned = Decoder.load(model, "stem").settings
    # A reward, so that such phrases reach the list whatever tuning made of them.
    settings = replace(tuned, weights=tuned.weights | {"evidence_near_new_phrase": -1.0})
    decoder, used = Decoder.load(model, "stem", settings), set()
    for sentence in with_evidence:
        nbest = decoder.translate(sentence, 30, native.Deadline())
        scores = [hypothesis.score for hypothesis in nbest.hypotheses]
        assert (np.diff(scores) < 1e-3).all()
        for hypothesis in nbest.hypotheses:
            used |= {n for n, v in zip(nbest.feature_names, hypothesis.features, strict=True) if v}
    assert used >= set(EVIDENCE)


def test_a_negative_sentence_takes_only_new_words_from_its_positive_twin(model):
    languages = get_language("ug"), get_language("zh")
    replay = Replay(Segmenter.of_model(model), TrainedExamples.of_model(model), *languages, [])
    replay.learn("دوست بازاردا چاينى ئالدى.", "朋友在市场购买茶叶。")

    def usable_words(source):
        evidence = replay.prepare(source)[1]["word"]
        return [bool(token) for token in evidence.sources[: evidence.source_lengths[0]]]

    assert usable_words("دوست بازاردا چاينى كۆردى.") == [True] * 5
    assert usable_words("دوست بازاردا چاينى ئالمىدى.") == [False, False, True, False, False]


@pytest.mark.parametrize(
    "field", ["words", "sources", "source_lengths", "targets", "links", "link_counts", "weights"]
)
def test_evidence_that_is_cut_short_is_refused(model, with_evidence, field):
    sentence = type(with_evidence[-1])()
    sentence.CopyFrom(with_evidence[-1])
    del getattr(sentence.evidence, field)[1:]
    with pytest.raises((InvalidInputError, ValueError)):
        Decoder.load(model, "stem").translate(sentence, 1, native.Deadline())
