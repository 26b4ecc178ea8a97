import html
import re
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from support.rewriting import opened, rewritten
from tilmach_common.errors import InvalidInputError

render = MarkdownIt("commonmark").enable("table").render

# Each @ is text to translate. Every other "word" must stay.
PAGE = """---
title: @ # word
layout: word
---
@ {#word}
===

## @ ##

> [!NOTE]
> @ *@*\\
> @

1. [ ] @ `word` [@](word.md "@") ![@](word.png) <kbd>word</kbd> <b title="@">@</b>[^word]
   - @ https://word.org/word_word {{ word }} $word$

         word

| @ \\| @ | `word` |
|:--|--:|
| @ | [@][word] |

```word
word
```

[![@](word.svg)](word)
[![@](word.png)](word)

<p class="word">@</p>

!!! word "@"
    @

:::word
@
:::

[^word]: @

[word]: /word '@'
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_text_of_a_page_changes(line_end):
    page = PAGE.replace("\n", line_end)
    # A short code span reaches the translator, which keeps it as it keeps any code.
    translate = partial(re.sub, r"(?<!`)word", "söz")
    output = rewritten("a.md", page.replace("@", "word"), translate)
    assert output.decode() == page.replace("@", "söz")


def test_a_block_of_html_stays_one():
    output = rewritten("a.md", "<del>\n*Open*\n</del>\n", lambda s: " ".join(s.split()) + "!")
    assert render(output.decode()) == output.decode()


def test_toml_front_matter():
    page = '+++\ntitle = "{}"\nslug = "Open"\n+++\n'
    assert rewritten("a.md", page.format("Open"), {"Open": "开"}).decode() == page.format("开")


def test_a_wrapped_paragraph_is_one_segment():
    source = "> - Open the\n>   file, *and\nsave* it.\n"
    assert opened("a.md", source).segments == ["Open the file, <span id=0>and save</span> it."]
    assert rewritten("a.md", source, lambda _: "<span id=0>A</span> b") == b"> - *A* b\n"


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("a _b_ c", "甲<span id=0>乙</span>丙", "甲*乙*丙"),
        ("a **b.** c", "甲<span id=0>乙。</span>丙", "甲<strong>乙。</strong>丙"),
        ("a **b** c", "甲<span id=0></span>丙", "甲丙"),
        ("see http://a.b/c now", "见{c1}。", "见 http://a.b/c 。"),
        ("[b]\n\n[b]: /c", "<a id=0>乙</a>", "[乙][b]\n\n[b]: /c"),
        ("a\n---", "甲|", "甲&#124;\n---"),
        ("a [b](c)", "甲!<a id=0>乙</a>", "甲\\![乙](c)"),
    ],
)
def test_markup_still_works_beside_chinese(source, translation, expected):
    assert rewritten("a.md", source, lambda _: translation).decode() == expected


@given(
    st.lists(st.sampled_from([*"a中 *_`#>-+|[]()<&\\!=~:", "1.", "&amp;", "<b>"]), min_size=1)
    .map(lambda parts: "".join(parts).strip())
    .filter(bool),
    st.sampled_from(["Hi", "# Hi", "Hi\n---", "- Hi", "| Hi | 2 |\n|---|---|"]),
)
def test_a_translation_never_becomes_markup(text, source):
    escaped = html.escape(text, quote=False)
    output = rewritten("a.md", source, {"Hi": escaped}).decode()
    assert render(output) == render(source).replace("Hi", escaped)


@pytest.mark.parametrize(
    ("source", "message"),
    [("---\na: b\nc: d: e\n---\n", "line 3: this is not YAML"), (">" * 99 + " a", "nesting")],
)
def test_a_bad_page_is_refused(source, message):
    with pytest.raises(InvalidInputError, match=rf"^a\.md.*{message}"):
        opened("a.md", source)
