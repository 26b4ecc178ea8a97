"""When an outside voter's word may replace one that the memory's systems only copy."""

from types import SimpleNamespace

import pytest

from tilmach_combiner.unknown_words import with_copies_translated
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.rpc.nbest import hypothesis_words
from tilmach_common.v1.common_pb2 import ORIGIN_COPIED, Hypothesis, NBestList, TargetToken


@pytest.mark.parametrize(
    ("text", "links", "expected"),
    [
        ("WLAN", [0], "WLAN"),
        ("das", [0], "WiFi"),  # the link is wrong, and the word would be lost
        ("WLAN-Symbol", [0, 1], "WiFi"),  # the other word would be written twice
    ],
)
def test_a_copy_gives_way_only_to_a_new_word_of_its_own(text, links, expected):
    def one_word(system, **token):
        hypotheses = [Hypothesis(tokens=[0])]
        return NBestList(system=system, tokens=[TargetToken(**token)], hypotheses=hypotheses)

    lists = [
        one_word("word", text="WiFi", source_words=[0], origin=ORIGIN_COPIED),
        one_word("chat", text=text, source_words=links),
    ]
    lm = SimpleNamespace(vocabulary=Vocabulary(["das", "Symbol"]))
    assert hypothesis_words(with_copies_translated(lists, ["chat"], lm)[0]) == [expected]
