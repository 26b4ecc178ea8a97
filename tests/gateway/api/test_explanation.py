"""Finding the vote's tokens and the memory's sentences in a translation."""

import pytest

from tilmach_common.text.languages import get_language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import SourceToken, TargetToken
from tilmach_gateway.api.http.explanation import explain


def marked(source, text, sentences, matches=(), language="zh"):
    """The text with each token in [], and each translation from the memory in {}."""
    translation = api.Translation(text=text)
    for start, tokens in sentences.items():
        target = [TargetToken(text=token) for token in tokens.split()]
        translation.sentences.add(source=[SourceToken(start=start)], target=target)
    for start, end, target in matches:
        translation.matches.add(start=start, end=end, target=target, percent=100)
    explained = explain(source, translation, get_language(language))
    assert len(explained["sentences"]) == len(sentences)
    assert "".join(run["text"] for run in explained["runs"]) == text
    forms = [
        "{{{}}}" if "remembered" in r else "[{}]" if "origin" in r else "{}"
        for r in explained["runs"]
    ]
    return "".join(
        form.format(run["text"]) for form, run in zip(forms, explained["runs"], strict=True)
    )


@pytest.mark.parametrize(
    ("source", "text", "sentences", "matches", "expected"),
    [
        ("a", "买iPhone 15", {0: "买 iPhone 15"}, [], "[买][iPhone] [15]"),
        ("a", "<b>b</b> a", {0: "b a"}, [], "<b>[b]</b> [a]"),
        ("a", "甲丙", {0: "甲 乙 丙"}, [], "[甲][丙]"),
        ("a. b.", "书。书。", {0: "花 。", 3: "书 。"}, [(0, 2, "书。")], "{书。}[书][。]"),
        ("a. b.", "5本书。书。", {0: "花", 3: "书 。"}, [(0, 2, "3本书。")], "{5本书。}[书][。]"),
        ("a. b.", "甲。乙。", {0: "花", 3: "花"}, [(0, 2, "甲。"), (3, 5, "乙。")], "{甲。}{乙。}"),
        ("a\r\n\r\nb", "甲\r\n\r\n甲", {0: "乙", 5: "甲"}, [(0, 1, "甲")], "{甲}\r\n\r\n[甲]"),
        ("a\nb", "甲\n乙", {0: "花", 2: "花"}, [(0, 3, "甲\n乙")], "{甲}\n{乙}"),
        ("", "", {}, [], ""),
    ],
)
def test_runs(source, text, sentences, matches, expected):
    assert marked(source, text, sentences, matches) == expected
