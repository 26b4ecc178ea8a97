import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.rewriting import opened, rewritten
from tilmach_common.errors import InvalidInputError


@pytest.mark.parametrize(
    "table",
    [
        'id_1,@,"@",007,=SUM(A1),a@b.org\n\n,@\n',
        "@\n@;1,5;@\n@;2,5;@\n",
        '"@"\t@\t-5\r@\t\t\r',
        "sep=|\n@|@\n",
        '@, "@" ,-1.25E+01,NaN,#DIV/0!',
    ],
)
def test_only_the_text_of_a_table_changes(table):
    source, expected = (table.replace("a@b", "\0").replace("@", word) for word in ("Open", "开"))
    output = rewritten("a.csv", source.replace("\0", "a@b"), lambda _: "开")
    assert output.decode() == expected.replace("\0", "a@b")


@pytest.mark.parametrize(
    ("name", "table", "segments"),
    [
        ("a.csv", '"Say ""hi"",\nthen go",b', ['Say "hi",\nthen go', "b"]),
        ("a.csv", r'"Say \"hi\" now",b', ['Say "hi" now', "b"]),
        ("a.csv", "Go\nStop\nWait\nGo; stop\n", ["Go", "Stop", "Wait", "Go; stop"]),
        ("a.tsv", '"Hi" he said\ta, b\n', ['"Hi" he said', "a, b"]),
    ],
)
def test_quoting(name, table, segments):
    assert opened(name, table).segments == segments


@given(st.text('a中=+-@,;\t"\n ').map(str.strip).filter(bool), st.sampled_from(",;\t"))
def test_a_translation_stays_one_cell_and_is_never_a_formula(text, delimiter):
    output = rewritten("a.csv", f"Hi{delimiter}1\n", {"Hi": text}).decode()
    cell = f"'{text}" if text[0] in "=+-@" else text
    assert list(csv.reader(io.StringIO(output), delimiter=delimiter)) == [[cell, "1"]]


@pytest.mark.parametrize(
    ("read", "written"),
    [("utf-8", "utf-8"), ("utf-8-sig",) * 2, ("gb18030", "utf-8-sig"), ("utf-16", "utf-16")],
)
def test_a_spreadsheet_can_tell_the_encoding(read, written):
    assert rewritten("a.csv", "كىتاب,1".encode(read), lambda _: "书") == "书,1".encode(written)


def test_an_unclosed_quote_is_refused():
    with pytest.raises(InvalidInputError, match=r"a\.csv, line 2: a quoted cell"):
        opened("a.csv", 'a,b\n"c,d\ne,f\n')
