import pytest

from support.rewriting import opened, rewritten
from tilmach_common.errors import InvalidInputError

CUES = """WEBVTT word

NOTE word

STYLE
::cue { word: 1 }

word
00:01.000 --> 00:02.000 align:start
<v word>@ <c.word>@</c> &amp; <00:01.500>@
<v.loud word>@
00:02.000 --> 00:03.000

00:03.000 --> 00:04.000
- <i>@</i>
- <ruby>@<rt>word</rt></ruby>

00:04.000 --> 00:05.000
word.jpg
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_the_speech_of_webvtt_changes(line_end):
    cues = CUES.replace("\n", line_end)
    source = cues.replace("@", "word")
    assert len(opened("a.vtt", source).segments) == 4
    output = rewritten("a.vtt", source, lambda segment: segment.replace("word", "söz"))
    assert output.decode() == cues.replace("@", "söz")


def test_a_wrapped_sentence_is_whole_and_its_translation_cannot_end_the_cue():
    cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n{}\n"
    output = rewritten("a.vtt", cue.format("Open the\nfile"), {"Open the file": "a --> <b"})
    assert output.decode() == cue.format("a --&gt; &lt;b")


def test_srt_in_utf16_keeps_its_line_ends():
    cue = "1\r\n00:00:01,000 --> 00:00:02,000\r\n{}\r\n\r\n"
    output = rewritten("a.srt", cue.format("Open").encode("utf-16"), {"Open": "开"})
    assert output.decode() == cue.format("开")


@pytest.mark.parametrize(
    ("source", "message"),
    [("Open", "line 1: this is not WebVTT"), ("WEBVTT\n\n1 --> 2\nOpen", "line 3: expected")],
)
def test_bad_webvtt_is_refused(source, message):
    with pytest.raises(InvalidInputError, match=message):
        opened("a.vtt", source)
