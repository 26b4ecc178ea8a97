"""The native search against an exhaustive one, on random tiny models."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilmach_native as native
from support.oracles import Phrase, derivations, feature_values
from support.tiny_models import language_model, phrase_table
from tilmach_common.model.vocabulary import RESERVED
from tilmach_decoder.features import NOT_IN_MOSES
from tilmach_decoder.moses.markup import MarkedSentence

SOURCE_WORDS = range(RESERVED, RESERVED + 4)
COPY = 100  # past the language model's vocabulary
NO_PRUNING = {"stack_size": 10**6, "beam_threshold": -1e9, "table_limit": 100}


class TinyModel:
    def __init__(self, seed, length):
        rng = random.Random(seed)
        text = [rng.choices("abcd", k=rng.randint(1, 6)) for _ in range(12)]
        self.lm = language_model(text, rng.randint(2, 4), tokens="abcd").automaton
        self.sentence = rng.choices(SOURCE_WORDS, k=length)
        # Few reordering rows, so that hypotheses do recombine.
        rows = [tuple(-rng.random() for _ in range(6)) for _ in range(2)]
        self.entries = [
            (
                tuple(rng.choices(SOURCE_WORDS, k=rng.choice((1, 1, 2, 2, 3)))),
                tuple(rng.choices(range(RESERVED, RESERVED + 4), k=rng.randint(1, 3))),
                tuple(-3 * rng.random() for _ in range(4)),
                rng.choice(rows),
            )
            for _ in range(12)
        ]
        self.table = phrase_table(self.entries, SOURCE_WORDS.stop).open()
        self.weights = [1.0, *(rng.uniform(-0.3, 1) for _ in range(14 + len(NOT_IN_MOSES)))]

    def phrases(self, forced):
        taken = {i for start, end, _ in forced for i in range(start, end)}
        found = [Phrase(*span) for span in forced]
        for start in set(range(len(self.sentence))) - taken:
            for source, *rest in self.entries:
                end = start + len(source)
                if tuple(self.sentence[start:end]) == source and taken.isdisjoint(
                    range(start, end)
                ):
                    found.append(Phrase(start, end, *rest))
            if not any(phrase[:2] == (start, start + 1) for phrase in found):
                found.append(Phrase(start, start + 1, (COPY + start,), unknown=True))
        return found

    def exhaustive(self, limit, forced=(), walls=(), accept=lambda derivation: True):
        """Every derivation as (score, words, features), best first."""
        results = []
        for derivation in derivations(self.phrases(forced), len(self.sentence), limit, walls):
            if not accept(derivation):
                continue
            features = feature_values(derivation, self.lm.score_sentence)
            words = tuple(word for phrase in derivation for word in phrase.words)
            results.append((float(np.dot(features, self.weights)), words, features))
        return sorted(results, reverse=True)

    def decode(
        self,
        count,
        forced=(),
        walls=(),
        deadline=None,
        zones=(),
        ordered=(),
        blocks=(),
        barriers=(),
        **options,
    ):
        sentence = native.SourceSentence(
            self.sentence,
            [[COPY + i] for i in range(len(self.sentence))],
            [native.ForcedSpan(*span) for span in forced],
            list(walls),
            zones=list(zones),
            ordered=list(ordered),
            blocks=list(blocks),
            barriers=list(barriers),
        )
        search = native.SearchOptions(**options)
        found = native.decode(
            sentence,
            self.table,
            self.lm,
            np.zeros(0, np.uint8),
            self.weights,
            search,
            count,
            deadline or native.Deadline(),
        )
        words = [token.word for token in found.tokens]
        return [
            (each.score, tuple(words[i] for i in each.tokens), each.features)
            for each in found.translations
        ]


def assert_same_distinct_list(found, everything, count):
    best = {}
    for score, words, _ in everything:
        best.setdefault(words, score)
    assert len({words for _, words, _ in found}) == len(found)
    assert [score for score, _, _ in found] == pytest.approx(list(best.values())[:count], abs=1e-3)
    for score, words, features in found:
        assert score == pytest.approx(best[words], abs=1e-3)
        assert any(np.allclose(features, f, atol=1e-3) for _, w, f in everything if w == words)


seeds = st.integers(0, 10**6)
algorithms = st.sampled_from([0, 10**7])  # full stack search, and cube pruning that pops everything


@settings(max_examples=150)
@given(seeds, st.integers(0, 4), st.integers(0, 4), algorithms, st.sampled_from([1, 25]))
def test_unpruned_search_finds_the_exhaustive_nbest(seed, length, limit, pop_limit, count):
    model = TinyModel(seed, length)
    found = model.decode(count, distortion_limit=limit, pop_limit=pop_limit, **NO_PRUNING)
    assert_same_distinct_list(found, model.exhaustive(limit), count)


@settings(max_examples=40)
@given(seeds, st.integers(0, 3), st.integers(1, 2), st.integers(0, 4), algorithms)
def test_forced_spans_and_walls(seed, start, length, wall, pop_limit):
    model = TinyModel(seed, 5)
    constraints = {"forced": [(start, start + length, (200, 201))], "walls": [wall]}
    found = model.decode(10, distortion_limit=3, pop_limit=pop_limit, **constraints, **NO_PRUNING)
    assert_same_distinct_list(found, model.exhaustive(3, **constraints), 10)


def random_zones_and_walls(rng, length):
    a, b, c, d = sorted(rng.choices(range(length + 1), k=4))
    zones = rng.choice(([(a, d)], [(a, d), (b, c)], [(a, b), (c, d)], []))
    walls = set(rng.sample(range(1, length), rng.randint(0, 2)))
    return MarkedSentence([""] * length, [], {zone for zone in zones if zone[0] < zone[1]}, walls)


def respects_markup(derivation, marked):
    """A zone's phrases follow each other, and the words before a wall precede those after it."""
    step = {i: n for n, phrase in enumerate(derivation) for i in range(phrase.start, phrase.end)}
    for start, end in marked.zones:
        steps = {step[i] for i in range(start, end)}
        if max(steps) - min(steps) >= len(steps):
            return False
        if step.get(end) == step[end - 1] != max(steps):  # a phrase leaves the zone unfinished
            return False
    for wall in marked.walls:
        around = [zone for zone in marked.zones if zone[0] < wall < zone[1]]
        start, end = min(around, key=lambda zone: zone[1] - zone[0], default=(0, len(step)))
        if max(step[i] for i in range(start, wall)) > min(step[i] for i in range(wall, end)):
            return False
    return True


@settings(max_examples=100)
@given(seeds, algorithms)
def test_blocks_and_barriers(seed, pop_limit):
    model, marked = TinyModel(seed, 5), random_zones_and_walls(random.Random(seed), 5)
    constraints = {"blocks": marked.zones, "barriers": marked.barriers()}
    found = model.decode(30, distortion_limit=-1, pop_limit=pop_limit, **constraints, **NO_PRUNING)
    assert_same_distinct_list(
        found, model.exhaustive(5, accept=lambda d: respects_markup(d, marked)), 30
    )


@settings(max_examples=300)
@given(seeds, st.integers(0, 6))
def test_blocks_and_barriers_leave_no_dead_end(seed, limit):
    model, marked = TinyModel(seed, 10), random_zones_and_walls(random.Random(seed), 10)
    model.weights[3] = -1  # rewards jumps
    constraints = {"blocks": marked.zones, "barriers": marked.barriers()}
    assert model.decode(1, distortion_limit=limit, stack_size=1, **constraints)


def random_structure(rng, length):
    """Up to two nested or neighbouring zones and two ordered words, each a forced word."""
    places = sorted(rng.sample(range(length), rng.choice((2, 4))))
    a, b, *rest = places
    zones = rng.choice(([(a, b), tuple(rest)], [(a, rest[1]), (b, rest[0])])) if rest else [(a, b)]
    free = sorted(set(range(length)) - set(places))
    ordered = sorted(rng.sample(free, rng.choice((0, 2))))
    forced = [(i, i + 1, (200 + i,)) for i in (*places, *ordered)]
    return {"forced": forced, "zones": zones, "ordered": ordered}


def respects(order, zones, ordered):
    """`order` is the source's positions, as they were translated."""
    for opening, closing in zones:
        between = order[order.index(opening) : order.index(closing) + 1]
        if sorted(between) != list(range(opening, closing + 1)):
            return False
    return [i for i in order if i in ordered] == ordered


@settings(max_examples=60)
@given(seeds, algorithms)
def test_zones_and_ordered_words_allow_exactly_the_derivations_that_respect_them(seed, pop_limit):
    model, structure = TinyModel(seed, 6), random_structure(random.Random(seed), 6)

    def accept(derivation):
        order = [i for phrase in derivation for i in range(phrase.start, phrase.end)]
        return respects(order, structure["zones"], structure["ordered"])

    found = model.decode(10, distortion_limit=6, pop_limit=pop_limit, **structure, **NO_PRUNING)
    assert_same_distinct_list(found, model.exhaustive(6, structure["forced"], accept=accept), 10)


@settings(max_examples=200)
@given(seeds, st.integers(6, 30), st.integers(0, 8), st.sampled_from([0, 1, 5]))
def test_zones_leave_the_narrowest_beam_no_dead_end(seed, length, limit, pop_limit):
    model, structure = TinyModel(seed, length), random_structure(random.Random(seed), length)
    model.weights[3] = -1  # jumps are rewarded
    [(_, words, _)] = model.decode(
        1, distortion_limit=limit, pop_limit=pop_limit, stack_size=1, **structure
    )
    order = [word - 200 for word in words if word >= 200]
    assert sorted(order) == sorted(start for start, *_ in structure["forced"])
    assert all(order.index(a) < order.index(b) for a, b in structure["zones"])


@settings(max_examples=30)
@given(seeds)
def test_a_list_with_repeats_holds_every_derivation(seed):
    model = TinyModel(seed, 3)
    found = model.decode(50, distinct=False, pop_limit=0, **NO_PRUNING)
    expected = [score for score, _, _ in model.exhaustive(6)][:50]
    assert [score for score, _, _ in found] == pytest.approx(expected, abs=1e-3)


@settings(max_examples=30)
@given(seeds, st.integers(1, 150), st.sampled_from([-1, 0, 6, 64, 70]), st.sampled_from([0, 1, 5]))
def test_the_narrowest_beam_still_completes(seed, length, limit, pop_limit):
    model = TinyModel(seed, length)
    [(_, words, _)] = model.decode(1, distortion_limit=limit, pop_limit=pop_limit, stack_size=1)
    assert len(words) >= length / 3


def test_future_cost_keeps_a_narrow_beam_from_starting_with_the_easy_word():
    model = TinyModel(0, 2)
    model.sentence = list(SOURCE_WORDS[:2])
    hard, easy = ((word,) for word in model.sentence)
    entries = [(hard, hard, (-9,) * 4, (0,) * 6), (easy, easy, (0,) * 4, (0,) * 6)]
    model.table = phrase_table(entries, SOURCE_WORDS.stop).open()
    model.weights = [1, 0, 0, 0.1, 0, *[0] * (6 + len(NOT_IN_MOSES)), *[1] * 4]
    [(_, words, _)] = model.decode(1, stack_size=1, pop_limit=0)
    assert words == hard + easy


def test_a_jump_is_refused_if_the_way_back_would_pass_the_limit():
    model = TinyModel(0, 7)
    model.weights = [0, 0, 0, 0, 0, -1, 0, -1, *[0] * (7 + len(NOT_IN_MOSES))]
    model.sentence = [RESERVED] * 4 + [RESERVED + 1] * 3
    last_three = ((RESERVED + 1,) * 3, (RESERVED,), (0,) * 4, (0, 0, -9, 0, 0, 0))
    model.table = phrase_table([last_three], SOURCE_WORDS.stop).open()

    def can_start_with_words_4_to_6(limit):
        found = model.decode(1000, distortion_limit=limit, pop_limit=0, **NO_PRUNING)
        return any(words[0] == RESERVED for _, words, _ in found)

    assert not can_start_with_words_4_to_6(6)
    assert can_start_with_words_4_to_6(7)


def test_the_search_stops_at_its_deadline_and_when_cancelled():
    cancelled = native.Deadline()
    cancelled.cancel()
    for deadline in (native.Deadline(0), cancelled):
        with pytest.raises(native.DeadlineExceeded):
            TinyModel(0, 5).decode(1, deadline=deadline)
