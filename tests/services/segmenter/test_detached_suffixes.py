"""Mongolian suffixes that follow an en dash or a closing mark. The examples are model-written."""

from types import SimpleNamespace

import pytest

from tilmach_common.text.languages import get_language
from tilmach_segmenter.lines import LineSplitter

MONGOLIAN = get_language("mn")


def split(text):
    analyser = SimpleNamespace(
        scripts=("CYRILLIC",),
        known_words=(),
        is_unknown=lambda _: False,
        is_unknown_name=lambda _: False,
    )
    return LineSplitter(MONGOLIAN, analyser, translated=(), target_words=()).split(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("МУИС–ийн оюутан", "МУИС+ийн оюутан"),
        ("2019–өөс хойш", "2019+өөс хойш"),
        ("CNN–д ажилладаг", "CNN+д ажилладаг"),
        ("«Эрдэнэт»-д", "« Эрдэнэт »+д"),
        ('"Говь"–ийн', '" Говь "+ийн'),
        ("сургууль (МУИС)-д", "сургууль ( МУИС )+д"),
        ("Бат–Од", "Бат – Од"),
        ("ус–агаар", "ус – агаар"),
        ("нар – од", "нар – од"),
        ("нар,–од", "нар , – од"),
    ],
)
def test_the_suffix_is_attached_and_the_memorys_key_stays_as_it_was(text, expected):
    line = split(text)
    assert " ".join("+".join((word.surface, *word.suffixes)) for word in line.words) == expected
    assert " ".join(line.keys) == " ".join(map(MONGOLIAN.key, MONGOLIAN.words(text)))
