import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tilmach_native as native
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.ngram import kneser_ney
from tilmach_common.ngram.language_model import LanguageModel
from tilmach_common.rpc.nbest import all_words
from tilmach_common.v1.common_pb2 import TOKEN_KIND_SUFFIX, TOKEN_KIND_WORD, Sense, SourceToken
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_decoder import features
from tilmach_decoder.decoder import Decoder, DecoderSettings
from tilmach_decoder.phrase_scoring import TableSettings, train_phrase_table

PAIRS = [
    ([" cat", "+s"], "C S", [(0, 0), (1, 1)]),
    ([" big", " cat"], "B C", [(0, 0), (1, 1)]),
    ([" new", " york"], "N Y", [(0, 0), (0, 1), (1, 1)]),
]


def decoder(**weights):
    sources, targets = Vocabulary(), Vocabulary()
    corpus = AlignedCorpus(
        sources.encode(source for source, _, _ in PAIRS),
        targets.encode(target.split() for _, target, _ in PAIRS),
        [Alignment.of(links for _, _, links in PAIRS)],
    )
    lm = LanguageModel(targets, kneser_ney.estimate(corpus.target, len(targets), 2).open())
    weights = features.DEFAULT_WEIGHTS | features.sense_weights(2) | weights
    table = train_phrase_table(corpus, TableSettings()).open()
    return Decoder(
        "morpheme", sources, table, lm, DecoderSettings(weights, {"distortion_limit": 0})
    )


def sense(text, **fields):
    return Sense(
        **{"target_tokens": text.split(), "share": 1, "rarity": 1, "dictionaries": [0]} | fields
    )


def translate(model, *words):
    """A word is its morphs with hyphens between them, and then its senses."""
    tokens = []
    for index, (word, *senses) in enumerate(words):
        stem, *suffixes = word.split("-")
        tokens.append(
            SourceToken(
                text=stem, surface=stem, kind=TOKEN_KIND_WORD, word_index=index, senses=senses
            )
        )
        tokens += [SourceToken(text=s, kind=TOKEN_KIND_SUFFIX, word_index=index) for s in suffixes]
    return model.translate(SourceSentence(tokens=tokens), 20, native.Deadline())


def test_a_sense_may_leave_the_ending_to_the_table_or_take_it_in():
    found = all_words(translate(decoder(), ["dog-s", sense("D", stem_letters=3)]))
    assert sorted(found[:2]) == [["D"], ["D", "S"]]


@pytest.mark.parametrize(("weight", "best"), [(3.0, "X"), (-3.0, "Z")])
def test_each_file_has_its_own_weight(weight, best):
    word = ["dog", sense("X", share=0.5), sense("Z", share=0.5, dictionaries=[1])]
    assert all_words(translate(decoder(sense_dictionary_1=weight), word))[0] == [best]


def test_a_phrase_of_the_table_that_holds_a_sense_has_its_features():
    nbest = translate(decoder(), ["big"], ["cat", sense("C", share=0.5, rarity=0.25)])
    values = dict(zip(nbest.feature_names, nbest.hypotheses[0].features, strict=True))
    assert all_words(nbest)[0] == ["B", "C"]
    assert [values[f"sense_{n}"] for n in ("used", "dictionary_1", "dictionary_2")] == [1, 0.25, 0]
    assert values["sense_share"] == pytest.approx(0.25 * math.log(0.5))
    assert values[features.NEW_SENSE] == 0


def test_a_phrase_that_the_sentence_cuts_short_is_left_out():
    assert all_words(translate(decoder(), ["hot", sense("H", further_words=1)])) == [["hot"]]


SENSES = st.builds(
    sense,
    st.sampled_from(["C", "D", "B C", "X Z"]),
    further_words=st.integers(0, 2),
    stem_letters=st.integers(0, 4),
    share=st.floats(0.01, 1),
    rarity=st.floats(0, 1),
)
WORDS = st.tuples(st.sampled_from(["cat", "cat-s", "big", "dog-s"]), st.lists(SENSES, max_size=3))


@given(st.lists(WORDS, min_size=1, max_size=4))
def test_the_search_ranks_by_the_features_that_it_reports(words):
    nbest = translate(decoder(), *([word, *senses] for word, senses in words))
    scores = [hypothesis.score for hypothesis in nbest.hypotheses]
    assert scores == pytest.approx(sorted(scores, reverse=True), abs=1e-3)


@pytest.mark.parametrize("bad", [sense(""), sense("X", share=0), sense("X", rarity=math.nan)])
def test_a_malformed_sense_is_refused(bad):
    with pytest.raises(InvalidInputError, match="sense"):
        translate(decoder(), ["dog", bad])


def test_a_word_that_shares_its_links_with_a_neighbour_is_not_copied():
    assert all_words(translate(decoder(), ["york"])) == [["Y"]]
    assert all_words(translate(decoder(), ["new"])) == [["N", "Y"]]
