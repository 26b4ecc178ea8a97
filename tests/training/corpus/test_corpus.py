import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.toy_corpus import TRAIN, write_corpus
from tilmach_common.errors import InvalidInputError
from tilmach_formats.corpus import read_corpus
from tilmach_training.steps.inputs import read_inputs

PAIRS = [("сайн, уу", "你好"), ("ном", "书")]


def read(path):
    return [pair[1:3] for pair in read_corpus(path, "mn", "zh").pairs]


def write_sides(folder, source, target=b"\xe4\xbd\xa0\xe5\xa5\xbd\n\xe4\xb9\xa6\n"):
    (folder / "c.mn").write_bytes(source)
    (folder / "c.zh").write_bytes(target)
    return folder / "c"


@pytest.mark.parametrize(
    "source",
    ["\ufeffсайн, уу\r\nном\r\n", "сайн, уу\nном", "сайн, уу\rном\r", "сайн, уу\nном\n\n \n"],
)
def test_line_ends_and_byte_order_marks_change_nothing(tmp_path, source):
    assert read(write_sides(tmp_path, source.encode())) == PAIRS


@pytest.mark.parametrize("separator", "\u2028\u2029\x85\x0c\x0b\x1c\r")
def test_other_separators_do_not_end_a_line(tmp_path, separator):
    broken = [(source.replace(" ", separator), target) for source, target in TRAIN[:30]]
    prefixes = write_corpus(tmp_path / "a", broken), write_corpus(tmp_path / "b", TRAIN[:30])
    got, clean = (read_inputs("ug", "zh", [prefix], None, None, None).train for prefix in prefixes)
    assert [(p.key, p.target_words) for p in got] == [(p.key, p.target_words) for p in clean]


def test_files_may_be_gzipped_and_spell_the_language_otherwise(tmp_path):
    (tmp_path / "c.MN.gz").write_bytes(gzip.compress("сайн, уу\nном\n".encode()))
    (tmp_path / "c.zh_CN").write_text("你好\n书\n", encoding="utf-8")
    assert read(tmp_path / "c") == PAIRS


def test_files_of_different_length_are_refused_with_both_counts(tmp_path):
    with pytest.raises(InvalidInputError, match=r"c\.mn has 3 lines but .*c\.zh has 2"):
        read(write_sides(tmp_path, b"a\nb\nc\n"))


def test_bytes_that_are_not_utf8_are_named_by_file_and_line(tmp_path):
    with pytest.raises(InvalidInputError, match=r"c\.mn, line 2: .*UTF-8"):
        read(write_sides(tmp_path, "a\nном\n".encode("cp1251")))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidInputError, match=r"cannot find .*nothing\.mn"):
        read(tmp_path / "nothing")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.tsv", "сайн, уу\t你好\nном\t书\n"),
        ("c.csv", '"сайн, уу",你好\n\n,\nном,书\n'),
        ("c.tsv", "Exported memory\n\nсайн, уу\t你好\nном\t书\n"),
        ("c.CSV", "сайн, уу;你好\r\nном;书\r\n"),
        ("c.csv", 'Our memory\n\nid,zh-CN,MN\n1,你好,"сайн, уу"\n2,书,ном\n'),
        ("c.tsv", "Source\tTarget\tNote\nсайн, уу\t你好\tok\nном\t书\n"),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read(tmp_path / name) == PAIRS


def test_an_unpaired_quote_in_a_tsv_file_swallows_nothing(tmp_path):
    (tmp_path / "c.tsv").write_text('"сайн\t你好\nном"\t书\n', encoding="utf-8")
    assert read(tmp_path / "c.tsv") == [('"сайн', "你好"), ('ном"', "书")]


@pytest.mark.parametrize("row", ["сайн, уу,你好", '"сайн,你好'])
def test_an_ambiguous_row_is_refused_by_line(tmp_path, row):
    (tmp_path / "c.csv").write_text(f"ном,书\nном,书\n{row}\n", encoding="utf-8")
    with pytest.raises(InvalidInputError, match=r"c\.csv, line 3"):
        read(tmp_path / "c.csv")


def tables(alphabet):
    cells = st.text(alphabet, max_size=6).map(lambda text: f"{text}x")
    return st.lists(st.tuples(cells, cells), max_size=5)


# In TSV, a cell with both a tab and a line break looks like two rows with unpaired quotes.
@given(tables('ab ,;"\t') | tables('ab ,;"\n'), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("mn", "zh"), *rows])
    path = tmp_path_factory.mktemp("table") / "c.csv"
    path.write_bytes(text.getvalue().encode())
    assert read(path) == rows


def test_bad_pairs_are_dropped_on_both_sides_and_accounted_for(tmp_path, capsys):
    bad = [("", "书"), ("نان", " "), ("نان " * 101, "书。" * 30), ("نان " * 30, "书")]
    corpus = write_corpus(tmp_path / "c", bad + TRAIN[:30])
    inputs = read_inputs("ug", "zh", [corpus], None, None, None)
    assert {pair.raw[1:3] for pair in inputs.train + inputs.dev} == set(TRAIN[:30])
    report = capsys.readouterr().err
    assert "dropped 2: a side is empty (lines 1, 2)" in report
    assert "dropped 1: a side has over 100 tokens (line 3)" in report
    assert "times the tokens of the other (line 4)" in report


@pytest.mark.parametrize("source", ["ug", "kk"])
def test_swapped_sides_are_named_as_the_cause(tmp_path, source):
    corpus = write_corpus(tmp_path / "c", TRAIN[:30], tags=("zh", source))
    with pytest.raises(InvalidInputError, match="look swapped"):
        read_inputs(source, "zh", [corpus], None, None, None)


def test_dev_sentences_are_kept_out_of_training(tmp_path, capsys):
    respelled = [(source.replace(" ", "\u200b  "), target) for source, target in TRAIN[:5]]
    train, dev = write_corpus(tmp_path / "c", TRAIN[:30]), write_corpus(tmp_path / "d", respelled)
    inputs = read_inputs("ug", "zh", [train], dev, None, None)
    assert [pair.raw[1:3] for pair in inputs.train] == TRAIN[5:30]
    assert "dropped 5: the source sentence is also in the dev set" in capsys.readouterr().err


def test_held_out_sentences_leave_training_with_all_their_repeats(tmp_path):
    inputs = read_inputs(
        "ug", "zh", [write_corpus(tmp_path / "c", TRAIN[:30] * 2)], None, None, None
    )
    assert (len(inputs.dev), len(inputs.train)) == (3, 54)
    assert {pair.key for pair in inputs.dev}.isdisjoint(pair.key for pair in inputs.train)


def test_too_few_pairs_are_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="at least 10"):
        read_inputs("ug", "zh", [write_corpus(tmp_path / "c", TRAIN[:5])], None, None, None)
