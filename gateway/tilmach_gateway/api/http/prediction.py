"""Asks a language model what follows a text as a person types it."""

from typing import Any

import regex

from tilmach_common.text.languages import get_language
from tilmach_common.v1 import lm_pb2
from tilmach_gateway.backends.remote import RemoteLm

LM_SECONDS = 30.0

_PREDICTIONS = 8
_CONTEXT_CHARACTERS = 900  # so that it is never more tokens than can be scored
_UNSPACED = r"[\p{Han}\u3000-\u303f\uff00-\uffef]"
_LETTER = r"[[\p{L}\p{M}\p{N}]--\p{Han}]"
_LAST_WORD = regex.compile(rf"(?V1){_LETTER}+(?:['’-]{_LETTER}+)*\Z")
_CLOSING = regex.compile(r"[.,;:!?،؛؟\p{Pe}\p{Pf}]+|'s|n't")
_PUNCTUATION = regex.compile(r"(?<!\w)[^\w\s]|[^\w\s](?!\w)")


async def predict(lm: RemoteLm, name: str, typed: str, *, by_word: bool) -> dict[str, Any]:
    """Each prediction says how many characters it `removes` from the end, and what it `adds`."""

    async def ask(prefix: str, partial: str = "") -> lm_pb2.PredictResponse:
        if by_word:
            prefix = await _best_reading(lm, name, prefix)
        request = lm_pb2.PredictRequest(
            name=name, prefix=prefix, partial_word=partial, top_k=_PREDICTIONS
        )
        return await lm.predict(request, LM_SECONDS)

    typed = typed[-_CONTEXT_CHARACTERS:]
    last = _LAST_WORD.search(typed) if by_word else None
    partial = last[0] if last else ""
    before, reply = typed.removesuffix(partial), lm_pb2.PredictResponse()
    for spelling in dict.fromkeys([partial, partial.lower()]):
        if not reply.predictions:
            reply = await ask(before, spelling)
    if not reply.predictions:  # no known word begins so, and it may well be a whole one
        before, partial, reply = typed, "", await ask(typed)
    predictions = []
    for each in reply.predictions:
        if not by_word:
            kept, added = before, each.word
        elif partial:
            kept, added = before, partial + each.word[len(partial) :] + _space_after(each.word)
        else:
            kept, added = _spaced(before, each.word)
        change = {"removes": len(typed) - len(kept), "adds": added}
        predictions.append({"word": each.word, "probability": each.probability} | change)
    return {
        "predictions": predictions,
        "endProbability": None if partial else reply.end_probability,
    }


async def _best_reading(lm: RemoteLm, name: str, text: str) -> str:
    """A model that splits only at spaces may have learnt from text with spaces around each word.

    People do not type so, but the model's count of unknown words tells which it expects.
    """
    chinese = get_language("zh")
    spaced = regex.sub(r"\p{Han}+", lambda run: f" {' '.join(chinese.target_words(run[0]))} ", text)
    spaced = _PUNCTUATION.sub(r" \g<0> ", spaced)
    if spaced.split() == text.split():
        return text
    sentences = [lm_pb2.Sentence(text=text), lm_pb2.Sentence(text=spaced)]
    reply = await lm.score(lm_pb2.ScoreRequest(name=name, sentences=sentences), LM_SECONDS)
    as_typed, apart = (score.unknown_tokens / max(score.tokens, 1) for score in reply.scores)
    return spaced if apart < as_typed else text


def _spaced(before: str, word: str) -> tuple[str, str]:
    """What to keep of the text before a new word, and the word with the spaces that it needs."""
    trimmed = before.rstrip(" ")
    follows_chinese = regex.search(rf"{_UNSPACED}\Z", trimmed)
    if follows_chinese or regex.match(_UNSPACED, word) or _CLOSING.fullmatch(word):
        return trimmed, word + _space_after(word)
    gap = " " if regex.search(r"[^\s\p{Ps}\p{Pi}]\Z", before) else ""
    return before, gap + word + _space_after(word)


def _space_after(word: str) -> str:
    return "" if regex.search(rf"(?:{_UNSPACED}|[\p{{Ps}}\p{{Pi}}])\Z", word) else " "
