"""Which sentences of an edited paragraph become corrections."""

import pytest

from tilmach_gateway.memory.new_correction import Scope
from tilmach_gateway.translate.correcting import sentence_corrections

FIRST, SECOND, THIRD = (
    "The doctor sees a book.",
    "The student buys flowers.",
    "A friend eats bread.",
)
SOURCE, MACHINE = f"{FIRST} {SECOND} {THIRD}", "医生看见书。学生购买花。朋友吃面包。"
LONG = "那位学生在今天早上去了市场并且在那里为自己的母亲购买了许许多多非常美丽的鲜花。"


@pytest.mark.parametrize(
    ("original", "edited", "expected"),
    [
        (MACHINE, "医生看见书。学员买了花。朋友吃面包。", [(SECOND, "学员买了花。")]),
        # Only one of the two translations pairs up with the source.
        (MACHINE, f"医生看见书。{LONG}朋友吃面包。", [(SECOND, LONG)]),
        (f"医生看见书。{LONG}朋友吃面包。", MACHINE, [(SECOND, "学生购买花。")]),
        (MACHINE, "医生看见书。学生来了。他买花。朋友吃面包。", [(SECOND, "学生来了。他买花。")]),
        (
            MACHINE,
            "医生看见书，学生买花。朋友吃面包。",
            [(f"{FIRST} {SECOND}", "医生看见书，学生买花。")],
        ),
        # No sentence of the source can be told to be the edit's.
        (MACHINE, "医生看见书。朋友吃面包。", [(SOURCE, "医生看见书。朋友吃面包。")]),
        (
            MACHINE,
            "医生看见书。学生买花，朋友吃面包。",
            [(SOURCE, "医生看见书。学生买花，朋友吃面包。")],
        ),
    ],
)
def test_only_what_was_edited_is_a_correction(original, edited, expected):
    scope = Scope("", "en", "zh")
    found = sentence_corrections(SOURCE, edited, scope, context_name="", original=original)
    assert [(each.source, each.target) for each in found] == expected
