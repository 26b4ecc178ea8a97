import pytest

from tilmach_common.codec.spacing import Spacing
from tilmach_common.text.languages import get_language

CHINESE = ['单击 OK 按钮，输入 "ls" 命令。'] * 10
GERMAN = ["Laden/Speichern - die HTML-Datei, bitte."] * 10


@pytest.mark.parametrize(
    ("language", "lines", "text", "token", "expected"),
    [
        ("zh", [], "打开", "PDF", False),
        ("zh", CHINESE, "打开", "PDF", True),
        ("zh", CHINESE, "打开 PDF", "文", True),
        ("zh", CHINESE, "打", "开", False),
        ("zh", CHINESE, "输入", '"', True),
        ("zh", CHINESE, '输入 "', "cd", False),
        ("zh", CHINESE, '输入 "cd', '"', False),
        ("de", [], "Ja", ",", False),
        ("de", [], "Ja,", "gern", True),
        ("de", GERMAN, "PDF-", "Export", False),
        ("de", GERMAN, "Extras -", "die", True),
        ("tr", [], "PDF", "'yi", False),
    ],
)
def test_spaces_follow_the_examples_or_else_the_language(language, lines, text, token, expected):
    assert (Spacing.of(get_language(language), lines).share(text, token) > 0.5) == expected
