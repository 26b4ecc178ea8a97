"""Splits a subtitle into what each speaker says."""

import re

import regex

_PREFIX = re.compile(r"(?:\{\\[^}]*\}|[-–—]\s*|<v[ .][^<>]*>|&gt;&gt;\s*)*")
_UNSEEN = r"(?:<(?!v[ .])[^<>]*+>|\{\\[^}]*+\}|&(?:lrm|rlm);|[\s\u200e\u200f\u202a-\u202e])*+"
# A dash, a voice tag, a name in capitals, a line of a song, or a sound in brackets.
_NEW_SPEAKER = regex.compile(
    rf"\n(?={_UNSEEN}(?:[-–—♪♫\[]|<v[ .]|&gt;&gt;|\p{{Lu}}[\p{{Lu}} ]{{1,30}}:))"
    r"|(?<=[\]♪♫](?:</\w>)?)\n"
)


def split_speeches(content: str) -> list[tuple[str, str]]:
    """Each speech on one line, as its position code, dash or voice, and its text.

    A sentence is broken over lines to fit the screen, so only a new speaker starts a new text.
    """
    speeches = [" ".join(speech.split()) for speech in _NEW_SPEAKER.split(content)]
    texts = [_PREFIX.sub("", speech, count=1) for speech in speeches]
    return [(speech.removesuffix(text), text) for speech, text in zip(speeches, texts, strict=True)]
