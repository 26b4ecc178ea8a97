import gzip
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.lines import LineDecoder, read_lines
from tilmach_formats.document import Upload

TABLE = ["ug\tzh", "يېڭى ئىنكاس\t新评论", "сайн байна\t你好𠀀"]
CORPUS = Path(__file__).parents[4] / "shared" / "corpora" / "ug-zh"


def text_of(data, declared="", encoding=""):
    return Upload("a.txt", data, "", "", encoding).text(declared)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030"])
def test_a_table_is_read_in_the_usual_encodings(tmp_path, encoding):
    text = "\r\n".join(TABLE)
    (tmp_path / "a.gz").write_bytes(gzip.compress(text.encode(encoding)))
    assert list(read_lines(tmp_path / "a.gz")) == TABLE
    assert text_of(text.encode(encoding)) == text


def test_a_long_start_in_ascii_does_not_decide(tmp_path):
    lines = ["a b c"] * 30_000 + TABLE * 5_000
    (tmp_path / "a").write_text("\n".join(lines), encoding="gb18030")
    assert list(read_lines(tmp_path / "a")) == lines


@pytest.mark.parametrize(
    ("data", "declared", "encoding", "text"),
    [
        ("сайн".encode("cp1251"), "windows-1251", "", "сайн"),
        ("сайн".encode("cp1251"), "utf-8", "cp1251", "сайн"),
        ("ئا镕".encode("gb18030"), "GB2312", "", "ئا镕"),
        ("“é”".encode("cp1252"), "ISO-8859-1", "", "“é”"),
        ("сайн".encode(), "ISO-8859-1", "", "сайн"),  # converted, under its old declaration
        ("сайн".encode("utf-16"), "gbk", "", "сайн"),
        (b"plain", "utf-16", "", "plain"),
        (b"plain", "CHARSET", "", "plain"),
    ],
)
def test_the_user_then_the_mark_then_the_declaration_decides(data, declared, encoding, text):
    assert text_of(data, declared, encoding) == text


@pytest.mark.parametrize(
    "line",
    [
        "сайн байна уу".encode().replace(b"\xd0", b"\xb0", 1),  # which is valid GB18030
        "Sie können wählen".encode().replace(b"\xb6", b""),
        "Sie können wählen".encode("cp1252"),
        "сайн байна уу".encode("cp1251"),
        "段落間距與編輯".encode("big5"),
        "plain".encode("utf-16-le"),
    ],
)
def test_damaged_or_foreign_bytes_are_refused_with_their_line(tmp_path, line):
    (tmp_path / "a.txt").write_bytes(b"first\n" + line + b"\n")
    with pytest.raises(InvalidInputError, match=r"a\.txt, line 2: .*name its encoding"):
        list(read_lines(tmp_path / "a.txt"))
    with pytest.raises(InvalidInputError, match=r"a\.txt, line 2: .*name its encoding"):
        text_of((tmp_path / "a.txt").read_bytes())


@pytest.mark.parametrize("name", ["klingon", "zlib"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InvalidInputError, match="is not an encoding"):
        text_of(b"a", encoding=name)


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the shared corpora")
def test_real_tables_of_three_rows_are_read_as_gb18030():
    sides = (read_lines(CORPUS / f"software.{tag}") for tag in ("ug", "zh"))
    rows = [f"{source}\t{target}\n" for source, target in zip(*sides, strict=True)]
    refused = 0
    for start in range(0, 600, 3):
        table = "".join(rows[start : start + 3])
        try:
            assert text_of(table.encode("gb18030")) == table
        except InvalidInputError:
            refused += 1
    assert refused <= 10  # of 200; none may be misread


class Trickle(io.BytesIO):
    def read1(self, size=-1):
        return super().read1(3)


@given(
    st.lists(st.text("aب中𠀀\u2028\u0a0a\x85"), min_size=1), st.sampled_from(["utf-8", "utf-16"])
)
def test_lines_do_not_depend_on_how_the_bytes_arrive(lines, encoding):
    data = "".join(f"{line}\r\n" for line in lines).encode(encoding)
    assert list(LineDecoder(Trickle(data))) == lines
