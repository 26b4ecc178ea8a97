import pytest

from tilmach_common.v1.translator_pb2 import WARNING_KIND_NUMBER, Translation, Warning
from tilmach_training.evaluation.trust import assess

RIGHT, WRONG = "abcdefgh", "zzzzzzzz"


def test_a_score_that_only_knows_the_length_has_no_correlation_at_equal_length():
    """Short sentences are right more often here, and the score's small changes are unrelated."""
    rows = [("a", RIGHT, 80), ("a", RIGHT, 82)] * 3 + [("a", WRONG, 80), ("a", WRONG, 82)]
    rows += [("a b", WRONG, 20), ("a b", WRONG, 22)] * 3 + [("a b", RIGHT, 20), ("a b", RIGHT, 22)]
    translations = [Translation(text=text, quality=quality) for _, text, quality in rows]
    fit = assess(translations, [source for source, *_ in rows], [RIGHT] * len(rows)).quality
    assert (fit.predicted, fit.true) == (51, 50)
    assert fit.correlation == pytest.approx(0.5, abs=0.01)
    assert fit.correlation_at_equal_length == pytest.approx(0)


def test_a_sentence_counts_once_for_each_kind_of_warning():
    warned = Translation(text=WRONG, warnings=[Warning(kind=WARNING_KIND_NUMBER)] * 2)
    trust = assess([warned, Translation(text=RIGHT)], ["a", "b"], [RIGHT] * 2)
    assert trust.table()[1:] == [["none", "1", "100.0"], ["number", "1", "0.0"]]
    assert trust.quality is None
