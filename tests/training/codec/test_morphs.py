"""Finding a target's morphs and spelling new words, against the toy grammar's own rules."""

import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.toy_turkish import STEMS, form, pieces
from tilmach_common.codec.morphs import NEGATING, Morphs
from tilmach_common.codec.sound_changes import SoundChanges
from tilmach_common.text.negation import Negation
from tilmach_segmenter.morphotactics import Segmentation
from tilmach_training.codec.allomorphs import find_allomorphs, find_vowels
from tilmach_training.codec.cutting import morphs_of
from tilmach_training.codec.stem_changes import with_changed_stems

VOWELS = "aıoueiöü"
FORMS = list(itertools.product(("object", "place"), (False, True)))


def analyses(*, restored=True):
    found = {stem: Segmentation((stem,), (stem,)) for stem in STEMS}
    for stem, (case, plural) in itertools.product(STEMS, FORMS):
        own = tuple(pieces(stem, case, plural))
        found["".join(own)] = Segmentation(own, (stem, *own[1:]) if restored else own)
    return found


@pytest.fixture(scope="module")
def morphs():
    return morphs_of(Counter(analyses().keys()), analyses(), VOWELS, Negation([], []))


def test_the_vowels_are_found_from_the_words_alone():
    assert set(find_vowels(analyses())) == set(VOWELS)


def test_the_spellings_of_a_suffix_are_one_and_different_suffixes_are_not():
    names = find_allomorphs(analyses().values(), VOWELS)
    groups = [("lar", "ler"), ("da", "de", "ta", "te"), ("ı", "i", "u", "ü")]
    found = [{names[spelling] for spelling in group} for group in groups]
    assert [len(each) for each in found] == [1, 1, 1]
    assert len(set.union(*found)) == 3


def test_a_rare_suffix_is_not_a_spelling_of_one_that_prevails_in_its_places():
    words = [pieces(stem, "place", True)[:2] for stem in (*STEMS, "okul", "koyun", "sorun", "oyun")]
    words += [(stem, "lur") for stem in ("sunul", "kurul", "bulun")]
    words += [(stem + "ma", "lar") for stem in STEMS]
    words += [
        ("yap", "ar"),
        ("kaz", "ar"),
        ("sat", "ar"),
        *((s, "ur") for s in ("dur", "vur", "bul")),
    ]
    names = find_allomorphs([Segmentation(tuple(w), tuple(w)) for w in words], VOWELS)
    assert names["ler"] == names["lar"] != names["lur"]


def test_a_softened_stem_is_found_without_gold_data():
    found = with_changed_stems(analyses(restored=False), VOWELS)
    assert found["çubuğu"] == Segmentation(("çubuğ", "u"), ("çubuk", "u"))
    assert found["tabloyu"] == Segmentation(("tablo", "yu"), ("tablo", "yu"))


@pytest.mark.parametrize("stem", ["kalem", "tavuk", "gözlük", "masa", "okul", "köy"])
def test_a_new_stem_gets_harmony_and_softening(morphs, stem):
    for case, plural in FORMS:
        model = "tablo" if stem[-1] in VOWELS else "satır"
        suffixes = morphs.split(form(model, case, plural))[1:]
        assert morphs.join((stem, *suffixes)) == form(stem, case, plural)


def test_an_attested_word_is_preferred_to_the_rule():
    found = analyses() | {"saatler": Segmentation(("saat", "ler"), ("saat", "ler"))}
    morphs = morphs_of(Counter(found.keys()), found, VOWELS, Negation([], []))
    assert morphs.join(("saat", morphs.split("tablolarda")[1])) == "saatler"


def test_two_words_with_one_analysis_both_come_back():
    found = analyses() | {"tablode": Segmentation(("tablo", "de"), ("tablo", "da"))}
    morphs = morphs_of(Counter(found.keys()), found, VOWELS, Negation([], []))
    assert [morphs.join(morphs.split(word)) for word in found] == list(found)


def test_the_morph_that_negates_says_so():
    found = {"açmayın": Segmentation(("aç", "may", "ın"), ("aç", "may", "ın"))}
    morphs = morphs_of(Counter(found.keys()), found, VOWELS, Negation(["may"], []))
    assert [token.endswith(NEGATING) for token in morphs.split("açmayın")] == [False, True, False]


def test_a_term_keeps_its_words_and_capitals(morphs):
    place, thing = (morphs.split(word)[1:] for word in ("satırda", "satırı"))
    assert morphs.inflect("Veri Kümesi", ()) == "Veri Kümesi"
    assert morphs.inflect("yeni çizelge", place) == "yeni çizelgede"
    assert morphs.inflect("Ankara", place, "'") == "Ankara'da"
    assert morphs.inflect("araç şeridi", thing) == "araç şeridi"  # it has that suffix


def test_a_suffix_after_a_name_is_spelt_as_the_corpus_has_it_or_else_by_harmony(morphs):
    marked = Morphs(morphs.words, morphs.whole, VOWELS, {"Office": ["'te"], "F": ["'de"]})
    hosts = ("Office", "PDF", "Linux", "Excel", "XML")
    assert [marked.marked_suffix(host, "'da") for host in hosts] == [
        "'te",
        "'de",
        "'da",
        "'de",
        "'da",
    ]


@given(
    st.lists(
        st.sampled_from([*STEMS, "lar", "de", "ı", "yu", "ğ", "¬", "7"]), min_size=1, max_size=4
    )
)
def test_any_word_comes_back_from_its_pieces(morphs, parts):
    word = "".join(parts)
    assert morphs.join(morphs.split(word)) == word


def test_a_rare_spelling_that_is_another_suffix_does_not_break_harmony():
    words = [((stem, pieces(stem, "place", True)[1]), (stem, "PLURAL")) for stem in STEMS]
    words += [((stem, "lar"), (stem, "PLURAL")) for stem in ("okul", "kutu", "tavuk")]
    changes = SoundChanges([*words, (("oluşturuk", "lur"), ("oluşturuk", "PLURAL"))], VOWELS)
    assert changes.spell("hukuk", ["PLURAL"]) == "hukuklar"


def test_a_spelling_that_no_word_has_is_made_from_those_that_others_have():
    known = {"ev": "deki", "yer": "deki", "dil": "deki", "masa": "daki", "çubuk": "taki"}
    changes = SoundChanges([(pair, (pair[0], "AT")) for pair in known.items()], VOWELS)
    assert changes.spell("grafik", ["AT"]) == "grafikteki"


def test_a_term_with_an_ending_gets_a_suffix_only_in_the_known_order(morphs):
    plural = morphs.split("satırlarda")[1:2]
    assert morphs.inflect("veri satırı", plural) == "veri satırları"
