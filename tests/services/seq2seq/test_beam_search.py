"""Tiny networks with random weights, against greedy and exhaustive search."""

import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tilmach_common.model.vocabulary import SENTENCE_END, UNKNOWN
from tilmach_common.neural.device import default_device
from tilmach_seq2seq.beam_search import beam_search
from tilmach_seq2seq.network import Network
from tilmach_seq2seq.settings import Arch, Shape
from tilmach_seq2seq.subwords import PLACEHOLDERS

WORDS = list(range(PLACEHOLDERS.stop, PLACEHOLDERS.stop + 3))
SOURCES = [WORDS, WORDS[:1], WORDS[::-1] * 2]
CLOSE = 1e-3 if torch.cuda.is_available() else 1e-4  # cuDNN multiplies with 10 bits


def random_network(arch):
    torch.manual_seed(1)
    network = Network(Shape(arch, width=16, heads=2), WORDS[-1] + 1, WORDS[-1] + 1)
    torch.nn.init.normal_(network.target.weight, std=0.4)
    return network.to(default_device()).eval().requires_grad_(False)


@pytest.fixture(scope="module", params=Arch)
def network(request):
    return random_network(request.param)


def next_scores(network, source, target):
    """[len(target) + 1, vocabulary], the way that training computes it."""
    hidden, _ = network([source], [target])
    return (hidden @ network.target.weight.T + network.bias).log_softmax(dim=1)


def plain_score(network, source, target):
    scores = next_scores(network, source, target)
    return scores[range(len(scores)), [*target, SENTENCE_END]].sum().item()


@pytest.mark.parametrize("source", SOURCES)
def test_a_width_of_one_is_greedy_search(network, source):
    greedy = []
    while len(greedy) < 5:
        allowed = WORDS + [SENTENCE_END] * bool(greedy)
        best = max(allowed, key=next_scores(network, source, greedy)[-1].__getitem__)
        if best == SENTENCE_END:
            break
        greedy.append(best)
    assert [found.ids for found in beam_search(network, [source], [5], 1)[0]] == [greedy]


def test_a_wide_beam_is_exhaustive_search(network):
    every = [t for length in (1, 2, 3) for t in itertools.product(WORDS, repeat=length)]
    for source, found in zip(SOURCES, beam_search(network, SOURCES, [3] * 3, 50), strict=True):
        expected = {target: plain_score(network, source, target) for target in every}
        assert {tuple(f.ids): f.log_probability for f in found} == pytest.approx(
            expected, abs=CLOSE
        )
        assert network.score(source, every) == pytest.approx(list(expected.values()), abs=CLOSE)


def test_a_batch_finds_what_each_source_finds_alone(network):
    limits = [4, 9, 6]
    for source, limit, found in zip(
        SOURCES, limits, beam_search(network, SOURCES, limits, 4), strict=True
    ):
        [alone] = beam_search(network, [source], [limit], 4)
        assert [each.ids for each in found] == [each.ids for each in alone]
        assert len(found) == 4
        assert found[0].attention.shape == (len(found[0].ids), len(source))
        torch.testing.assert_close(found[0].attention, alone[0].attention)


def test_a_beginning_has_the_probability_of_its_tokens_alone(network):
    beginning = list(WORDS[:2])
    expected = next_scores(network, WORDS, beginning)[[0, 1], beginning].sum().item()
    assert network.score_beginnings(WORDS, [beginning]) == pytest.approx([expected], abs=0.02)


def test_no_output_sees_the_future(network):
    before, after = (next_scores(network, WORDS, [*WORDS, last]) for last in WORDS[:2])
    assert torch.equal(before[:4], after[:4])
    assert not torch.equal(before[4], after[4])


def test_it_never_writes_the_unknown_word_and_stops_on_repetition():
    network = random_network(Arch.TRANSFORMER)
    network.bias[UNKNOWN], network.bias[WORDS[0]] = 100, 50
    assert beam_search(network, [WORDS], [500], 1)[0][0].ids == [WORDS[0]] * 7


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from([*WORDS, *PLACEHOLDERS]), min_size=1, max_size=9), st.integers(1, 4)
)
def test_every_placeholder_is_written_once(network, source, width):
    [found] = beam_search(network, [source], [4], width)
    wanted = sorted(index for index in source if index in PLACEHOLDERS)
    assert found
    assert all(sorted(i for i in each.ids if i in PLACEHOLDERS) == wanted for each in found)
