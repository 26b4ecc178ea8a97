"""Finds each sentence of a translation in its text, so that the page can mark and explain it.

The tokens of a reply are always the machine's, even for a sentence that came from the memory.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from tilmach_common.text.language import Language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import Origin, TargetToken

Json = dict[str, Any]

_BETWEEN_TOKENS = r"(?:[\s&_]|<[^<>]*>)*"  # spaces, an access key's mark or tags
_NEARBY = r"(?:<[^<>]*>|[^<]){0,12}?"  # a few characters, and a tag counts as one


def explain(source: str, translation: api.Translation, language: Language) -> Json:
    """`runs` make up the translation's text. `sentences` has an item for each of its sentences.

    A run is a token of the vote, a translation from the memory, or the text between those.
    """
    texts = re.split(r"(?<=\n)", translation.text)
    lines: list[list[api.TranslatedSentence]] = [[] for _ in texts]
    for sentence in translation.sentences:
        start = sentence.source[0].start if sentence.source else 0
        lines[min(source.count("\n", 0, start), len(lines) - 1)].append(sentence)
    runs: list[Json] = []
    sentences: list[Json] = []
    for text, line in zip(texts, lines, strict=True):
        for own_runs, own_sentences in _parts(text, line, translation.matches, language):
            runs += own_runs
            sentences += own_sentences
    return {"runs": [run for run in runs if run["text"]], "sentences": sentences}


def _parts(
    text: str,
    sentences: Sequence[api.TranslatedSentence],
    matches: Sequence[api.Match],
    language: Language,
) -> Iterator[tuple[list[Json], list[Json]]]:
    """The runs and the sentences of each part of one line. One match may cover many sentences."""
    groups = [(match, list(own)) for match, own in groupby(sentences, lambda s: _used(s, matches))]
    for index, (match, group) in enumerate(groups):
        if match is None:
            for sentence in group:
                runs, text = _token_runs(text, sentence.target)
                yield runs, [{"runs": runs, "remembered": None}]
            continue
        following = groups[index + 1 :]
        if following and (place := text.find(match.target)) >= 0:
            end = place + len(match.target)
        else:  # it is the last, or its numbers or its frame are not the entry's
            voted = next((own[0].target for used, own in following if used is None), ())
            end = _start_of(voted, text, near=len(match.target))
        written, text = text[:end], text[end:]
        before, remembered, after = written.partition(written.strip() or " ")
        unused = [
            {"runs": _joined(sentence.target, language), "remembered": remembered or match.target}
            for sentence in group
        ]
        yield [{"text": before}, {"text": remembered, "remembered": True}, {"text": after}], unused
    yield [{"text": text}], []


def _used(sentence: api.TranslatedSentence, matches: Sequence[api.Match]) -> api.Match | None:
    start = sentence.source[0].start if sentence.source else -1
    return next((m for m in matches if m.percent == 100 and m.start <= start < m.end), None)


def _start_of(tokens: Sequence[TargetToken], text: str, *, near: int) -> int:
    """Where the tokens stand together, or else the first of them. The text's end if nowhere."""
    words = [re.escape(token.text.strip()) for token in tokens]
    for pattern in (_BETWEEN_TOKENS.join(words), *words[:1]):
        starts = [found.start() for found in re.finditer(pattern, text, re.IGNORECASE)]
        if pattern and starts:
            return min(starts, key=lambda start: abs(start - near))
    return len(text)


def _token_runs(text: str, tokens: Sequence[TargetToken]) -> tuple[list[Json], str]:
    """Also returns the rest of the text. A token that was rewritten since the vote is left out."""
    runs: list[Json] = []
    for token in tokens:
        word = re.escape(token.text.strip())
        # Not too far ahead, where it would be another word that is written alike.
        found = re.match(rf"({_NEARBY})({word})", text, re.IGNORECASE)
        if not runs:
            found = found or re.match(rf"(.*?)({word})", text, re.IGNORECASE | re.DOTALL)
        if word and found:
            runs += [{"text": found[1]}, {"text": found[2], **_described(token)}]
            text = text[found.end() :]
    return runs, text


def _joined(tokens: Sequence[TargetToken], language: Language) -> list[Json]:
    return _token_runs(language.join([token.text for token in tokens]), tokens)[0]


def _described(token: TargetToken) -> Json:
    return {
        "confidence": token.confidence if token.HasField("confidence") else None,
        "origin": Origin.Name(token.origin),
        "sourceWords": list(token.source_words),
    }
