import pytest

from support import toy_corpus
from support.tiny_models import segmenter_of
from tilmach_common.errors import InvalidInputError
from tilmach_common.limits import MAX_SENTENCE_TOKENS
from tilmach_common.model.vocabulary import source_key
from tilmach_common.text.languages import get_language
from tilmach_common.v1 import common_pb2 as common
from tilmach_segmenter.morphology_file import read_morphology
from tilmach_segmenter.segmenter import FOLDER, Segmenter
from tilmach_segmenter.views import GRANULARITIES

UG, MN = get_language("ug"), get_language("mn")


@pytest.fixture(scope="module")
def segmenter(model):
    return Segmenter(model / FOLDER, UG)


def written(segmenter, text, granularity):
    tokens = segmenter.segment_line(text, [granularity]).views[granularity].tokens
    return " ".join(source_key(token).strip() for token in tokens)


def test_three_views_of_one_sentence(segmenter):
    text = "دوست كىتابلارنى كۆردى."
    assert written(segmenter, text, "word") == "دوست كىتابلارنى كۆردى ."
    assert written(segmenter, text, "stem") == "دوست كىتاب كۆر ."
    assert written(segmenter, text, "morpheme") == "دوست كىتاب +لار +نى كۆر +دى ."


def test_tokens_carry_their_kind_word_and_offsets(segmenter):
    [_, sentence] = segmenter.segment_text("دوست\n  25 نانلارنى!", ["morpheme"]).sentences
    assert [(t.kind, t.word_index, t.start, t.end) for t in sentence.views["morpheme"].tokens] == [
        (common.TOKEN_KIND_PROTECTED, 0, 7, 9),
        (common.TOKEN_KIND_WORD, 1, 10, 18),
        (common.TOKEN_KIND_SUFFIX, 1, 10, 18),
        (common.TOKEN_KIND_SUFFIX, 1, 10, 18),
        (common.TOKEN_KIND_PUNCTUATION, 2, 18, 19),
    ]


def test_foreign_names_are_protected_even_if_the_corpus_has_them(tmp_path):
    segmenter = segmenter_of(["cnn " + "мэдээ " * 9], None, MN, tmp_path)
    sentence = segmenter.segment_line("CNN-д gmailд Siri МЭДЭЭ ok", ["stem"])
    tokens = sentence.views["stem"].tokens
    protected = [token.surface for token in tokens if token.kind == common.TOKEN_KIND_PROTECTED]
    assert protected == ["CNN", "gmail", "Siri"]


def test_no_sentence_passes_the_decoders_limit(segmenter):
    text = segmenter.segment_text(("نان" + "لارنى" * 9 + " ") * 200 + "ن" * 5000, GRANULARITIES)
    sizes = [len(view.tokens) for part in text.sentences for view in part.views.values()]
    assert max(sizes) <= MAX_SENTENCE_TOKENS


def test_without_gold_data_it_learns_from_the_corpus(tmp_path):
    stems = [*toy_corpus.SUBJECTS, *toy_corpus.OBJECTS, *toy_corpus.PLACES]
    endings = ["", "لار", "نى", "دىن", "نىڭ", "لاردىن", "لارنىڭ"]
    unseen = "كىتابلارنىڭ"
    words = [stem + ending for stem in stems for ending in endings]
    segmenter = segmenter_of([word for word in words if word != unseen], None, UG, tmp_path)
    assert written(segmenter, unseen, "stem") == "كىتاب"
    assert written(segmenter, unseen, "morpheme").replace(" +", "") == unseen


@pytest.mark.parametrize(
    ("corpus", "text", "word", "morphemes"),
    [
        ("ᠮᠣᠩᠭᠣᠯ ᠬᠡᠯᠡ", "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ", "ᠮᠣᠩᠭᠣᠯᠤᠨ", "ᠮᠣᠩᠭᠣᠯ +ᠤᠨ"),
        ("ану мэдээ", "АНУ-ын", "ануын", "ану +ын"),
        ("ану мэдээ", "CNN-д", "cnn +д", "cnn +д"),
    ],
)
def test_a_boundary_that_the_spelling_marks_is_kept(tmp_path, corpus, text, word, morphemes):
    segmenter = segmenter_of([corpus], None, MN, tmp_path)
    assert written(segmenter, text, "word") == word
    assert written(segmenter, text, "morpheme") == morphemes


@pytest.mark.parametrize(
    "content",
    [
        "номын\tном ын\nгэр\tгэр\n",
        "\ufeffНомын\tНом @@ын\t100\r\n\r\nгэр\tгэр\t000\r\n",
        "My word list\n\nword;morphs\nномын;ном +ын\nгэр;гэр",
        "Номын гэр\tНом @@ын гэр\n",
        '"номын","ном ын"\n"гэр","гэр"\n,\n',
    ],
)
def test_morphology_files_as_people_save_them(tmp_path, content):
    (tmp_path / "gold.tsv").write_bytes(content.encode())
    expected = [("номын", ("ном", "ын")), ("гэр", ("гэр",))]
    assert read_morphology(tmp_path / "gold.tsv", MN) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [("номын\tном ын\nгэр\n", "gold.tsv, line 2"), ("ном\tном\n", "no word has more than one")],
)
def test_a_bad_morphology_file_is_refused(tmp_path, content, message):
    (tmp_path / "gold.tsv").write_text(content, encoding="utf-8")
    with pytest.raises(InvalidInputError, match=message):
        read_morphology(tmp_path / "gold.tsv", MN)
