"""Gives back to a system of whole words its vote for the translation of a term's ending."""

from collections.abc import Sequence

from tilmach_common.v1.common_pb2 import NBestList, TargetToken


def with_endings(lists: Sequence[NBestList]) -> Sequence[NBestList]:
    """Such a system writes a term in place of all of 给李雷 (to Li Lei), not of the name alone.

    Where its stand-in is another system's with more around it, and a system that reads suffixes
    wrote that much for the same source word, it is the ending's translation, and is put back.
    """
    terms = list(map(_first_tokens_of_terms, lists))
    if not any(terms):
        return lists
    free = {
        (word, token.text)
        for nbest in lists
        for token in nbest.tokens
        if not token.origin
        for word in token.source_words
    }
    result = list(lists)
    for index, own in enumerate(terms):
        for term in own:
            others = (t for each in terms for t in each if t.source_words == term.source_words)
            shortest = min((list(other.stand_in) for other in others), key=len)
            before, after = _around(shortest, list(term.stand_in))
            extra = [*before, *after]
            if extra and all((term.source_words[-1], text) in free for text in extra):
                result[index] = _with_neighbours(result[index], term, before, after)
    return result


def _first_tokens_of_terms(nbest: NBestList) -> list[TargetToken]:
    """Every hypothesis has every term, so one is enough to look at."""
    tokens, size = nbest.tokens, len(nbest.tokens)
    best = (tokens[index] for index in nbest.hypotheses[0].tokens if index < size)
    return [token for token in best if token.origin and token.stand_in and token.source_words]


def _around(part: list[str], whole: list[str]) -> tuple[list[str], list[str]]:
    for start in range(len(whole) - len(part) + 1):
        if whole[start : start + len(part)] == part:
            return whole[:start], whole[start + len(part) :]
    return [], []


def _with_neighbours(
    nbest: NBestList, term: TargetToken, before: Sequence[str], after: Sequence[str]
) -> NBestList:
    result = NBestList()
    result.CopyFrom(nbest)
    own = {
        index
        for index, token in enumerate(nbest.tokens)
        if token.origin == term.origin
        and token.source_words == term.source_words
        and not token.zone
    }
    added = range(len(nbest.tokens), len(nbest.tokens) + len(before) + len(after))
    for text in (*before, *after):
        result.tokens.add(text=text, source_words=term.source_words[-1:])
    for hypothesis in result.hypotheses:
        tokens = hypothesis.tokens[:]
        if places := [place for place, index in enumerate(tokens) if index in own]:
            tokens[places[-1] + 1 : places[-1] + 1] = added[len(before) :]
            tokens[places[0] : places[0]] = added[: len(before)]
            hypothesis.tokens[:] = tokens
    return result
