import pytest

from tilmach_formats.markup import icu
from tilmach_formats.markup.layout import plain_layout, text_of


def parts(message, target):
    [line] = plain_layout(message).lines
    return [
        p if isinstance(p, str) else f"<{text_of(p)}>" for p in icu.expand(line.pieces, target) if p
    ]


def test_each_category_of_the_target_gets_a_whole_sentence():
    assert "".join(parts("See {n, plural, one {# cat} other {# cats}}!", "ru")) == (
        "{n, plural, one {<See # cat!>} few {<See # cats!>} many {<See # cats!>} "
        "other {<See # cats!>}}"
    )


def test_quoting_is_not_translated():
    assert "<Don't  it>" in parts("{n, plural, other {Don''t '#' it}}", "zh")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a'{x}", "a''{x}"), ("a'#", "a''#"), ("a'", "a''"), ("PDF'yi", "PDF'yi")],
)
def test_an_apostrophe_cannot_start_a_quotation(text, expected):
    assert icu.escape(text) == expected
