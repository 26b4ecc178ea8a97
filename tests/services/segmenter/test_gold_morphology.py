"""Gold sentences, several gold files, and the examples that Mongolian grammar adds.

The words and analyses here are model-written.
"""

import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.tiny_models import segmenter_of
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.languages import get_language
from tilmach_segmenter.analysis_features import WordFeatures
from tilmach_segmenter.evidence import Evidence, PartialEvidence, find_vowels
from tilmach_segmenter.mongolian_inflection import infer_analyses
from tilmach_segmenter.morph_alignment import align_morphs
from tilmach_segmenter.morphology_file import SentenceWord, read_morphology
from tilmach_segmenter.morphotactics import Morphotactics, Segmentation
from tilmach_segmenter.supervised import RankingAnalyser

MN, PLAIN = get_language("mn"), get_language("xx")

WORD_LIST = {
    "явдал": "явах дал",
    "судлаач": "судлах аач",
    "барилга": "барих лга",
    "бараа": "барах аа",
    "ажиллагаа": "ажил лах гаа",
    "номын": "ном ын",
    "талхаар": "талх аар",
    "далайгаа": "далай аа",
    "далайг": "далай г",
}


def entries(analyses):
    return [(word, tuple(morphs.split())) for word, morphs in analyses.items()]


def inferred(words, analyses=WORD_LIST):
    gold = [Segmentation(align_morphs(w, morphs), morphs) for w, morphs in entries(analyses)]
    return {word: " ".join(morphs) for word, morphs in infer_analyses(gold, words.split())}


def read(tmp_path, *contents):
    paths = [tmp_path / f"gold-{number}.tsv" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(content, encoding="utf-8")
    return read_morphology(paths, MN)


@pytest.mark.parametrize(
    "content",
    [
        "Би , номыг уншсан .\tБи , ном @@ыг унших @@сан .\n",
        "Би, номыг уншсан.\tБи , ном +ыг унших+сан .\n",
        '"Би 5 номыг\t" Би 5 ном @@ыг\nУншсан.\tУнших @@сан .\n',
        'sentence,segmentation\n"Би, номыг уншсан.","Би, ном @@ыг унших @@сан."\n',
        "id\tanalysis\ttext\n1\tБи ном @@ыг унших @@сан\tБи номыг уншсан\n",
        "Би Б.Болдын , УИХ-ын номыг уншсан\tБи Б @@. @@Болд @@ын , УИХ @@ын ном @@ыг унших @@сан",
    ],
)
def test_a_gold_sentence_gives_its_plain_words(tmp_path, content):
    expected = entries({"би": "би", "номыг": "ном ыг", "уншсан": "унших сан"})
    found = read(tmp_path, content)
    assert found == expected
    assert all(isinstance(each, SentenceWord) for each in found)


def test_a_sentence_that_cannot_be_paired_is_left_out_and_named(tmp_path, capsys):
    content = "номыг\tном ыг\nБи номыг уншсан\tБи ном ыг унших сан\n"
    assert read(tmp_path, content) == entries({"номыг": "ном ыг"})
    assert "The first lines are 2" in " ".join("".join(capsys.readouterr()).split())


def test_each_of_several_files_has_its_own_header_and_errors(tmp_path):
    words, sentences = "word;morphs\nномын;ном ын\n", "text\tanalysis\nМиний гэрт\tМиний гэр @@т\n"
    expected = entries({"номын": "ном ын", "миний": "миний", "гэрт": "гэр т"})
    assert read(tmp_path, words, sentences) == expected
    with pytest.raises(InvalidInputError, match=r"gold-1\.tsv, line 3"):
        read(tmp_path, words, f"{sentences}Би явсан\n")


def test_a_word_gets_the_analysis_that_is_commonest_in_gold_sentences(tmp_path):
    gold = read(tmp_path, "эмээ\tэм ээ\n", "Эмээ ирсэн\tЭмээ ирэх @@сэн\n" * 2)
    RankingAnalyser.train(gold, (), MN, tmp_path)
    analyses = RankingAnalyser(tmp_path, (), MN).analyses("эмээ")
    assert [(each.morphs, p) for each, p in analyses] == [(("эмээ",), 2 / 3), (("эм", "ээ"), 1 / 3)]


def test_sentences_set_the_convention_and_a_larger_list_still_gives_its_stems(tmp_path):
    """The list writes the suffix -ni as i. A stem's last vowel, which only it shows, drops."""
    rng = random.Random(0)
    roots = list(map("".join, itertools.product("bdgkmprstz", "aou", "bdgkmprstz", "lrsmk")))
    rng.shuffle(roots)
    stems = {root: root + rng.choice("aou") for root in roots}
    listed = [(f"{root}ni", (stem, "i")) for root, stem in stems.items()]
    listed += [(stem, (stem,)) for stem in stems.values()]
    seen = [SentenceWord(f"{root}ni", (stems[root], "ni")) for root in roots[:1100]]
    RankingAnalyser.train(listed + seen, (), PLAIN, tmp_path)
    analyser = RankingAnalyser(tmp_path, (), PLAIN)
    guesses = {root: analyser.analyses(f"{root}ni")[0][0].morphs for root in roots[1100:]}
    assert sum(guess == (stems[root], "ni") for root, guess in guesses.items()) > 0.9 * len(guesses)


@pytest.mark.parametrize(
    ("word", "morphs"),
    [
        ("явна", "явах на"),
        ("явсныг", "явах сан ыг"),
        ("явахад", "явах д"),
        ("явдаггүй", "явах даг гүй"),
        ("судалж", "судлах ж"),
        ("барьсан", "барих сан"),
        ("барсан", "барах сан"),
        ("ажиллаарай", "ажил лах аарай"),
        ("номуудын", "ном ууд ын"),
        ("харин", "харин"),
        ("явсэн", None),  # against vowel harmony
        ("талаар", None),  # талх is no verb, so its х stays
        ("далайгаар", None),  # this г is no accusative
        ("явдал", None),  # the gold data has it
    ],
)
def test_the_grammar_inflects_the_word_lists_stems(word, morphs):
    assert inferred(word).get(word) == morphs


def test_the_corpus_gives_a_new_stem_only_with_several_of_its_forms():
    assert inferred("хийх хийсэн") == {}
    assert inferred("хийх хийсэн хийнэ хийж")["хийсэн"] == "хийх сэн"
    assert inferred("хятад хятадын хятадаас хятадтай")["хятадын"] == "хятад ын"
    assert inferred("явуулах явуулж явуулна явуулсан")["явуулж"] == "явах уулах ж"


def test_gold_data_in_another_convention_is_not_added_to():
    assert inferred("хийх хийсэн хийнэ хийж номууд", {"явдал": "яв дал", "номын": "ном ын"}) == {}


def test_a_word_list_and_a_corpus_teach_a_conjugation_that_neither_shows(tmp_path):
    segmenter = segmenter_of(["явсан барсан ажилласан"], entries(WORD_LIST), MN, tmp_path)
    tokens = segmenter.segment_line("барьсан", ["morpheme"]).views["morpheme"].tokens
    assert tokens[-1].text == "сан"


def test_vowels_are_found_from_spelling_alone():
    assert find_vowels(["banana", "kitab", "sunuk", "tabikus", "nabisu"]) == set("aiu")


_MORPHS = st.lists(st.text("abk", min_size=1, max_size=3), min_size=1, max_size=3).map(tuple)


@given(st.lists(_MORPHS, min_size=2, max_size=12, unique_by="".join), st.integers(1, 3))
def test_hidden_analyses_leave_the_same_features_as_absent_ones(analyses, count):
    gold = [Segmentation(morphs, morphs) for morphs in analyses]
    word, corpus = gold[0].word, ["ab", "ka"]
    hiding = PartialEvidence(Evidence(gold, corpus, PLAIN), gold[:count])
    lacking = PartialEvidence(Evidence(gold[count:], corpus, PLAIN))
    lacking.vowels = hiding.vowels

    def features(evidence, candidate):
        parts = WordFeatures(word, evidence, list).of(candidate)
        # Which of a stem's equally common suffixes come first is arbitrary.
        return [[each for each in part if not each.startswith("stem takes")] for part in parts]

    for candidate in Morphotactics(gold).candidates(word):
        assert features(hiding, candidate) == features(lacking, candidate)


def test_the_grammar_agrees_with_real_gold_sentences(shared):
    folder = shared / "morphology" / "mn"
    listed = random.Random(0).sample(read_morphology(folder / "train.tsv", MN), 5000)
    gold = [Segmentation(pieces, m) for w, m in listed if (pieces := align_morphs(w, m))]
    text = read_morphology(folder / "sentences.tsv", MN)
    guesses = dict(infer_analyses(gold, {word for word, _ in text}))
    verdicts = [guesses[word] == morphs for word, morphs in text if word in guesses]
    assert len(verdicts) > len(text) / 3
    assert sum(verdicts) > 0.8 * len(verdicts)
