import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilmach_common.codec.target_codec import TargetCodec
from tilmach_common.text.languages import get_language
from tilmach_common.text.lines import read_lines
from tilmach_common.text.writing import is_gap, text_of
from tilmach_common.v1.common_pb2 import TargetToken

LINES = {
    "ug": ["سالام، «بەت» نى كۆردىڭىزمۇ؟", "ئۇ دېدى: ــ ھەئە؛ مەن بارىمەن."],
    "mn": ["Тэр «Эрдэнэт»-д очиж, CNN-д ярив.", "АНУ-ын 5-р сарын мэдээ."],
    "fi": ["EU:n ja YK:n kokous alkoi klo 10.", "Hän sanoi: ”Nato:ssa on 32 maata.”"],
    "tr": ['Düzenle - Yapıştır\'ı seçin, sonra "İptal" deyin.', "Calc'ta iptal ve/veya düzenle."],
    "fr": ["Il dit : « Bonjour ! »", "L'homme qu'il voit est-il là ?"],
    "km": ["ខ្ញុំស្រឡាញ់ភាសាខ្មែរ ហើយអ្នក?", "សូមអរគុណច្រើន។"],
    "bo": ["ང་བོད་སྐད་ཤེས་ཀྱི་ཡོད། ཐུགས་རྗེ་ཆེ།"],
}
CODECS = {tag: TargetCodec.learn(get_language(tag), own * 9) for tag, own in LINES.items()}


def written(codec, line):
    words = codec.written_words(line)
    pairs = zip(codec.spacing_marks(line, words), (word.surface for word in words), strict=True)
    return [token for pair in pairs for token in pair if token]


@pytest.mark.parametrize("tag", LINES)
def test_a_languages_spacing_is_learnt(tag):
    codec = CODECS[tag]
    for line in LINES[tag]:
        tokens = written(codec, line)
        assert codec.join(tokens) == line
        # Only Khmer's spaces, which part phrases, cannot be foreseen.
        assert sum(map(is_gap, tokens)) == (line.count(" ") if tag == "km" else 0)


def test_suffixes_are_set_apart_only_where_a_language_does_that_to_names():
    marks = {tag: CODECS[tag].conventions.suffix_marks for tag in ("tr", "mn", "fi", "fr")}
    assert marks == {"tr": "'", "mn": "-", "fi": ":", "fr": ""}
    assert CODECS["fi"].target_words("WHO:lle") == ["WHO", ":lle"]


def test_a_script_without_spaces_is_cut_into_syllables():
    assert CODECS["km"].target_words("ខ្មែរ") == ["ខ្មែ", "រ"]


def test_only_the_corpuss_own_words_lose_their_capitals():
    words = CODECS["tr"].target_words("İptal DÜZENLE Yapıştır'ı Ankara VE")
    assert words == ["iptal", "düzenle", "yapıştır", "'ı", "Ankara", "VE"]


def test_a_stray_mark_of_spacing_joins_no_words():
    tokens = [TargetToken(text=text) for text in ("iptal", "⸱", "düzenle", ",", "⸱", "ve")]
    assert text_of(tokens, CODECS["tr"]) == "iptal düzenle,ve"


@pytest.mark.parametrize(("tag", "expected"), [("fr", "a « b »"), ("mn", "a «b»"), ("tr", "a «b»")])
def test_the_marks_of_a_zone_are_spaced_as_the_corpus_has_them(tag, expected):
    zones = {"a": 0, "«": 1, "b": 0, "»": -1}
    assert text_of([TargetToken(text=t, zone=n) for t, n in zones.items()], CODECS[tag]) == expected


def test_a_model_with_no_codec_spaces_uyghur_by_rule():
    assert get_language("ug").join(["سالام", "،", "«", "بەت", "»", "؟"]) == "سالام، «بەت»؟"


PIECES = ["iptal", "Calc", "'ta", *',.-/()"+:', "42", " ", " ", "\xa0", "  "]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_spacing_comes_back(pieces):
    line = "".join(pieces).strip()
    assert CODECS["tr"].join(written(CODECS["tr"], line)) == line


@pytest.mark.parametrize(
    ("tag", "folder"), [("ug", "ug-zh"), ("mn", "mn-zh"), ("tr", "help"), ("de", "help")]
)
def test_real_lines_come_back(shared, tag, folder):
    train, test = (
        list(read_lines(shared / f"corpora/{folder}/{n}.{tag}")) for n in ("dev", "test")
    )
    codec = TargetCodec.learn(get_language(tag), train)
    assert sum(codec.join(written(codec, line)) == line for line in test) >= 0.99 * len(test)
