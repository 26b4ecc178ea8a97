"""Gives the memory's systems an outside voter's translation of each word that they only copy."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from tilmach_common.rpc.nbest import check_nbest, hypothesis_tokens
from tilmach_common.v1.common_pb2 import ORIGIN_COPIED, NBestList, TargetToken

_MOST_TOKENS = 5  # of one word's translation


def with_copies_translated(
    lists: Sequence[NBestList], outside_systems: Collection[str]
) -> Sequence[NBestList]:
    """Otherwise the copy would win, since all of those systems agree on it."""
    outside = next((nbest for nbest in lists if nbest.system in outside_systems), None)
    if outside is None:
        return lists
    check_nbest(outside)
    translations: dict[int, list[TargetToken]] = defaultdict(list)
    for token in hypothesis_tokens(outside):
        for word in token.source_words if not token.origin and token.text[-1:].isalnum() else ():
            translations[word].append(token)
    usable = {word: own for word, own in translations.items() if len(own) <= _MOST_TOKENS}
    return [
        nbest if nbest.system in outside_systems else _translated(nbest, usable) for nbest in lists
    ]


def _translated(nbest: NBestList, translations: dict[int, list[TargetToken]]) -> NBestList:
    copies = {
        index: translations[token.source_words[0]]
        for index, token in enumerate(nbest.tokens)
        if token.origin == ORIGIN_COPIED
        and token.source_words
        and token.source_words[0] in translations
    }
    if not copies:
        return nbest
    result, replacements = NBestList(), {}
    result.CopyFrom(nbest)
    for index, tokens in copies.items():
        replacements[index] = range(len(result.tokens), len(result.tokens) + len(tokens))
        result.tokens.extend(tokens)
    for hypothesis in result.hypotheses:
        hypothesis.tokens[:] = [
            new for old in hypothesis.tokens for new in replacements.get(old, [old])
        ]
    return result
