"""Removes the stray punctuation that phrases bring with them from the middle of other sentences."""

from collections.abc import Sequence

from tilmach_common.v1.common_pb2 import TOKEN_KIND_PUNCTUATION, SourceToken, TargetToken

_PAUSES = frozenset(",，、،;；؛:：")
_STOPS = frozenset(".。!！")
_QUESTION_MARKS = frozenset("?？؟")
_ALL = _PAUSES | _STOPS | _QUESTION_MARKS


def drop_stray_punctuation(tokens: Sequence[TargetToken], source: Sequence[SourceToken]) -> None:
    """Blanks a mark at an edge of the text or of a zone, unless the source has one there too.

    It also blanks a pause next to another mark, as in "，。".
    """
    opened: list[int] = []
    for place, token in enumerate(tokens):
        if token.zone > 0:
            opened.append(place)
        elif token.zone < 0 and opened:
            first = opened.pop()
            start, end = tokens[first].source_words[0], token.source_words[0]
            # A tag's mark shares a word with the text inside it, and a bracket is a word itself.
            inside = source[start + 1 : end] if tokens[first].text else source[start : end + 1]
            _trim(tokens[first + 1 : place], inside, keep_stop=len(tokens) - place <= 2)
    _trim(tokens, source, keep_stop=False)
    _merge([token for token in tokens if token.text], source)


def _trim(tokens: Sequence[TargetToken], source: Sequence[SourceToken], *, keep_stop: bool) -> None:
    """A question mark may stand for a particle, and a last stop may move inside its quotes."""
    if not source:
        return
    if source[0].kind != TOKEN_KIND_PUNCTUATION or source[0].pairing:
        _blank_leading(tokens, _ALL)
    if source[-1].kind != TOKEN_KIND_PUNCTUATION:
        _blank_leading(tokens[::-1], _PAUSES if keep_stop else _PAUSES | _STOPS)
    elif source[-1].pairing:
        _blank_leading(tokens[::-1], _PAUSES)


def _blank_leading(tokens: Sequence[TargetToken], marks: frozenset[str]) -> None:
    for token in tokens:
        if token.text in marks and not token.origin:
            token.text = ""
        elif token.text:
            return


def _merge(tokens: Sequence[TargetToken], source: Sequence[SourceToken]) -> None:
    pairs = zip(source, source[1:], strict=False)
    if any(a.surface in _ALL and b.surface in _ALL for a, b in pairs):
        return  # as in "?!" and "e.g.,"
    for before, after in zip(tokens, tokens[1:], strict=False):
        if before.text in _ALL and after.text in _ALL and not (before.origin or after.origin):
            if before.text in _PAUSES or (before.text == after.text != "."):
                before.text = ""
            elif after.text in _PAUSES and before.text != ".":
                after.text = ""
