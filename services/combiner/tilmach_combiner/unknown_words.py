"""Gives the memory's systems an outside voter's translation of each word that they only copy."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from tilmach_common.model.vocabulary import UNKNOWN
from tilmach_common.ngram.language_model import LanguageModel
from tilmach_common.rpc.nbest import check_nbest, hypothesis_tokens
from tilmach_common.v1.common_pb2 import ORIGIN_COPIED, NBestList, TargetToken

_MOST_TOKENS = 5  # of one word's translation


def with_copies_translated(
    lists: Sequence[NBestList], outside_systems: Collection[str], lm: LanguageModel | None
) -> Sequence[NBestList]:
    """Otherwise the copy would win, since all of those systems agree on it.

    A link to a new word is a guess, and a wrong one would lose the word. So the translation must be
    new to the memory too, and must have no other link.
    """
    outside = next((nbest for nbest in lists if nbest.system in outside_systems), None)
    if outside is None or lm is None:
        return lists
    check_nbest(outside)
    translations: dict[int, list[TargetToken]] = defaultdict(list)
    for token in hypothesis_tokens(outside):
        is_new = token.text[-1:].isalnum() and lm.vocabulary.id(token.text) == UNKNOWN
        if is_new and not token.origin and len(token.source_words) == 1:
            translations[token.source_words[0]].append(token)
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
