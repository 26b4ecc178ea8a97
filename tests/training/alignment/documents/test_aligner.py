"""Whole documents, in two invented languages and in real ones."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentence_alignment import Case, counted, damaged, single_sentences, with_tilmach
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.languages import get_language
from tilmach_training.alignment.documents import rough_path
from tilmach_training.alignment.documents.aligner import align_documents
from tilmach_training.alignment.documents.sentences import SplitDocument, read_document
from tilmach_training.alignment.documents.wording import WordTranslation

LANGUAGES = get_language("en"), get_language("ru")
RNG = random.Random(0)
# The alphabets differ, and a word says nothing of its translation's length.
WORDS = {
    "".join(RNG.choices("abcdefghik", k=RNG.randint(3, 8))): "".join(
        RNG.choices("бвгджзиклм", k=RNG.randint(3, 8))
    )
    for _ in range(400)
}


def invented_pairs(count, seed=0):
    rng, weights = random.Random(seed), [1 / rank for rank in range(1, len(WORDS) + 1)]
    rows = (rng.choices(list(WORDS), weights, k=rng.randint(3, 20)) for _ in range(count))
    return [(" ".join(row) + ".", " ".join(map(WORDS.get, row[::-1])) + ".") for row in rows]


def lexicon(word):
    return [WordTranslation(WORDS[word], 1, 1)] if word in WORDS else []


def f1(case, languages=LANGUAGES, lexicon=None):
    found = with_tilmach(case, languages, lexicon)
    return 2 * (counted(found) & counted(case.pairs)).total() / (len(found) + len(case.pairs))


def side_by_side(sources, targets):
    return Case(([pair[0] for pair in sources], [pair[1] for pair in targets]), [])


def test_a_long_document_teaches_its_own_lexicon():
    assert f1(damaged(invented_pairs(600), LANGUAGES, 0.1, seed=0)) > 0.97


def test_a_lexicon_helps_a_short_document():
    cases = [damaged(invented_pairs(20, seed), LANGUAGES, 0.12, seed) for seed in range(10)]
    without, helped = (sum(f1(c, lexicon=each) for c in cases) / 10 for each in (None, lexicon))
    assert without + 0.05 < helped
    assert helped > 0.97


@pytest.mark.parametrize("missing", [(0, 400), (200, 600), (400, 800)], ids=str)
@pytest.mark.parametrize("side", [0, 1])
def test_half_of_one_document_is_missing(missing, side):
    pairs = invented_pairs(800)
    shorter = pairs[: missing[0]] + pairs[missing[1] :]
    case = side_by_side(*((shorter, pairs) if side else (pairs, shorter)))
    assert f1(case._replace(pairs=shorter)) > 0.99


def test_each_document_lacks_a_chapter_of_the_other():
    pairs = invented_pairs(900)
    case = side_by_side(pairs[:100] + pairs[300:], pairs[:600] + pairs[800:])
    assert f1(case._replace(pairs=pairs[:100] + pairs[300:600] + pairs[800:])) > 0.99


@pytest.mark.parametrize("count", [40, 500])
@pytest.mark.parametrize("given_lexicon", [None, lexicon])
def test_unrelated_documents_have_no_pairs(count, given_lexicon):
    case = side_by_side(invented_pairs(count, seed=1), invented_pairs(count, seed=2))
    assert with_tilmach(case, LANGUAGES, given_lexicon) == []


def test_a_sentence_that_two_could_translate_is_left_out():
    pairs = invented_pairs(30)
    found = with_tilmach(side_by_side(pairs[:16] + pairs[15:], pairs), LANGUAGES, lexicon)
    assert found == pairs[:15] + pairs[16:]


def test_paragraph_breaks_settle_which_of_two_like_sentences_was_translated():
    pairs = [tuple(map(str.capitalize, pair)) for pair in invented_pairs(90)]
    sides = [
        [" ".join(pair[side] for pair in pairs[i : i + 3]) for i in range(0, 90, 3)]
        for side in (0, 1)
    ]
    sides[0][10] = f"{pairs[29][0]} {sides[0][10]}"  # the paragraph before ends with it too
    beads = align_documents(*map(SplitDocument.of, sides, LANGUAGES), lexicon)
    assert (range(29, 30), range(29, 30)) in [bead[:2] for bead in beads]


@settings(max_examples=60)
@given(*[st.lists(st.text("ab1 .?字", min_size=1).filter(str.strip), min_size=1, max_size=40)] * 2)
@pytest.mark.filterwarnings("error")
def test_any_two_texts_give_beads_inside_them(source, target):
    documents = list(map(SplitDocument.of, (source, target), LANGUAGES))
    for bead in align_documents(*documents):
        assert all(map(SplitDocument.text, documents, bead))
        assert 0.5 < bead.probability <= 1


def test_a_search_that_would_be_too_wide_is_refused(monkeypatch):
    monkeypatch.setattr(rough_path, "MOST_CELLS", 99)
    with pytest.raises(InvalidInputError, match="part by part"):
        f1(damaged(invented_pairs(10), LANGUAGES, 0, seed=0))


@pytest.mark.parametrize("tags", [("tr", "zh"), ("en", "tr"), ("en", "de")])
def test_help_pages_with_sentences_merged_and_dropped(shared, tags):
    languages = list(map(get_language, tags))
    pairs = single_sentences(shared / "corpora/help/test", languages)
    assert f1(damaged(pairs, languages, 0.05, seed=0), languages) >= 0.95


def test_other_pages_of_the_same_manual_have_no_pairs(shared):
    languages, folder = list(map(get_language, ("tr", "zh"))), shared / "corpora/help"
    documents = map(read_document, (folder / "dev.tr", folder / "test.zh"), languages)
    assert align_documents(*documents) == []
