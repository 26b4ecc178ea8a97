"""Says which of the source's content each target token translates."""

from collections.abc import Callable, Sequence

import tilmach_native as native
from tilmach_common.v1.common_pb2 import SourceToken, TargetToken


class SourceContent:
    """Gives a bit to each important word of one sentence, and one to negation."""

    def __init__(self, source: Sequence[SourceToken], negates: Callable[[str], bool]) -> None:
        important = [token for token in source if token.importance > 0]
        important.sort(key=lambda token: -token.importance)
        del important[native.KEPT_NEGATION_BIT :]
        self.importances = [token.importance for token in important]
        self._bit_of = {token.word_index: 1 << bit for bit, token in enumerate(important)}
        is_negative = any(token.negates for token in source)
        self._negation = 1 << (
            native.KEPT_NEGATION_BIT if is_negative else native.ADDED_NEGATION_BIT
        )
        self._negates = negates
        # In tokens that are not punctuation; 0 if the model cannot tell.
        self.expected_length = sum(token.fertility for token in source)
        if self.expected_length:
            self.expected_length += sum(bool(token.atom_class) for token in source)

    def bits(self, tokens: Sequence[TargetToken]) -> list[int]:
        result = []
        for token in tokens:
            text, bits = token.text, 0
            if text[-1:].isalnum() or token.origin:  # punctuation translates nothing
                for word in token.source_words:
                    bits |= self._bit_of.get(word, 0)
                if self._negates(text):
                    bits |= self._negation
            result.append(bits)
        return result
