"""Which of a user's edits are repeated in other translations."""

import pytest

from tilmach_common.text.languages import get_language
from tilmach_pretrained.post_edits import PostEdits

TEXT = "Der Drucker und die Druckerei sind neu."
TERM = "Der Drucker ist alt.", "Der Plotter ist alt."


@pytest.mark.parametrize(
    ("corrections", "expected"),
    [
        ([TERM], "Der Plotter und die Druckerei sind neu."),
        ([TERM, ("Ein Drucker steht da.", "Ein Drucker stand da.")], TEXT),  # it was also kept
        ([("Ein Drucker ist alt.", "Das Gerät ist alt.")], "Der Gerät und die Druckerei sind neu."),
        ([("Der Bus ist da.", "Ein Bus ist da.")], TEXT),  # grammar
        ([("Drucker sind heute sehr teuer.", "Viel Geld kosten solche Geräte nun!")], TEXT),
        ([("Hier sind Drucker und Tische.", "Hier sind Tische und Drucker.")], TEXT),
    ],
)
def test_only_a_replaced_term_is_repeated(corrections, expected):
    assert PostEdits(corrections, get_language("de")).apply(TEXT) == expected


def test_a_language_without_spaces():
    edits = PostEdits([("这个文件很大。", "这个档案很大。")], get_language("zh"))
    assert edits.apply("请打开文件。") == "请打开档案。"
