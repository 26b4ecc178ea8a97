"""Takes the translation out of what a chat model writes around it."""

from itertools import takewhile

import regex

from tilmach_common.text.languages import get_language
from tilmach_common.text.paired_marks import QUOTES
from tilmach_common.text.scripts import script_of
from tilmach_pretrained.families import english_name

_THOUGHTS = regex.compile(r"\A.*</think>|<think>.*\Z", regex.DOTALL)
_ABOUT_TRANSLATING = r"(?i:translat|翻译|译文)"
_TALK = regex.compile(
    r"[(（*]*(?:\b(?:Note\b\**:|Explanation\b|(?:I hope|Hope) th|Let me know|Please note|"
    r"(?:In t|T)h(?:is|e) translation)|注[:：]|希望这)"
)
_REFUSAL = regex.compile(r"(?i)(?:I['’]m sorry|Sorry,|I (?:cannot|can['’]t|apologi[sz]e)|As an AI)")
_MOST_LENGTHENING, _MOST_SHORTENING, _SLACK = 5, 6, 60  # of the text's bytes


def translation_in(reply: str, source: str, target: str) -> str:
    """Empty if the reply is no translation."""
    label = regex.compile(
        rf"[^:：]{{0,80}}?(?:{_ABOUT_TRANSLATING}|^\W*{regex.escape(english_name(target))})"
        r"[^:：]{0,60}[:：]\**"
    )
    lines = [line.strip() for line in _THOUGHTS.sub("", reply).splitlines()]
    lines = [line for line in lines if line and not line.startswith("```")]
    has_colon = ":" in source or "：" in source
    while lines[1:] and lines[0].rstrip("*").endswith((":", "：")) and label.match(lines[0]):
        del lines[0]
    if not lines:
        return ""
    # The translation itself may say such things if it is English, or if the source does.
    ends_in_talk = target != "en" and not _TALK.search(source)
    rest = takewhile(lambda line: not (_TALK.match(line) or label.match(line)), lines[1:])
    text = (" " if get_language(target).spaced else "").join([lines[0], *rest])
    if ends_in_talk and (talk := _TALK.search(text, 1)):
        text = text[: talk.start()].rstrip()
    if not has_colon and (match := label.match(text)):
        text = text[match.end() :].strip()
    text = _unwrapped(text, source)
    return text if _is_plausible(text, source, target) else ""


def _unwrapped(text: str, source: str) -> str:
    if text.startswith("**") and text.endswith("**") and not source.startswith("*"):
        text = text.strip("*")
    closers = QUOTES.get(text[:1], "")
    is_quoted = text[1:] and text[-1] in closers and not set(text[1:-1]) & set(closers)
    return text[1:-1] if is_quoted and source[:1] not in QUOTES else text


def _is_plausible(text: str, source: str, target: str) -> bool:
    size, expected = len(text.encode()), len(source.encode())
    if not (expected - _SLACK) / _MOST_SHORTENING < size < _MOST_LENGTHENING * expected + _SLACK:
        return False
    if target != "en" and _REFUSAL.match(text):
        return False
    if text == source and source.count(" ") > 2:
        return False
    language = get_language(target)
    scripts = {script_of(word) for word in language.target_words(text) if word.isalpha()}
    return not language.scripts or not scripts.isdisjoint(language.scripts)
