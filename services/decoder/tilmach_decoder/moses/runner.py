"""Decodes tokenised lines, and writes the results as Moses does."""

from collections.abc import Sequence
from dataclasses import dataclass

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_decoder.decoder import Decoder, Spelling
from tilmach_decoder.moses import feature_sets as kinds
from tilmach_decoder.moses.escapes import (
    escape,
    is_factored,
    source_from_moses,
    split_tokens,
    unescape,
)
from tilmach_decoder.moses.options import RunOptions


@dataclass(frozen=True)
class Decoded:
    """The output for one line."""

    best: str
    score: float
    nbest: list[str]  # lines of the n-best file, without the sentence number that starts them


class MosesRunner:
    """Translates lines with one decoder, in Moses's formats."""

    def __init__(
        self, decoder: Decoder, sets: Sequence[kinds.FeatureSet], options: RunOptions, escaped: bool
    ) -> None:
        """`escaped` says whether the model's tokens are spelled as the input's are."""
        self._decoder = decoder
        self._options = options
        self._to_source = str if escaped else source_from_moses
        self._to_target = str if escaped else unescape
        self._from_target = str if escaped else escape
        self._features = _feature_template(sets, decoder.settings.feature_names)

    def decode(self, line: str) -> Decoded:
        tokens, options = split_tokens(line), self._options
        limits.check_limit("tokens in one sentence", len(tokens), limits.MAX_SENTENCE_TOKENS)
        if any(map(is_factored, tokens)):
            raise InvalidInputError("factored input is not supported; write a | as &#124;")
        spelling = Spelling(self._decoder.lm.vocabulary)
        sentence = native.SourceSentence(
            [self._decoder.source_vocabulary.id(self._to_source(token)) for token in tokens],
            [[] if options.drop_unknown else [spelling.id(self._to_target(t))] for t in tokens],
            [],
            [],
        )
        found = self._decoder.search(sentence, options.nbest_size or 1, native.Deadline())
        targets, translations = found.tokens, found.translations
        words = [self._from_target(spelling.token(token.word)) + " " for token in targets]

        best = translations[0]
        text = _segmented(best, words) if options.segmentation else _surface(best, words)
        if options.score:
            text = f"{best.score:g} {text}"
        if options.alignment:
            text += f"||| {_alignment(best, targets)}"
        lines = []
        for each in translations[: options.nbest_size]:
            fields = [
                _surface(each, words),
                self._features.format(*each.features),
                f"{each.score:g}",
            ]
            if options.nbest_segmentation:
                fields.append(_spans(each))
            if options.nbest_alignment:
                fields.append(_alignment(each, targets))
            lines.append(" ||| ".join(fields))
        return Decoded(text, best.score, lines)


def _feature_template(sets: Sequence[kinds.FeatureSet], names: list[str]) -> str:
    """A format string for a vector of feature values. Moses leaves out the unknown-word penalty."""
    parts = []
    for each in sets:
        if each.kind != kinds.UNKNOWN:
            parts.append(each.name.replace("{", "{{").replace("}", "}}") + "=")
            parts += (f"{{{names.index(member)}:g}}" for member in each.members)
    return " ".join(parts)


def _surface(translation: native.Translation, words: Sequence[str]) -> str:
    return "".join([words[i] for i in translation.tokens])


def _segmented(translation: native.Translation, words: Sequence[str]) -> str:
    tokens = iter(translation.tokens)
    return "".join(
        "".join(words[next(tokens)] for _ in range(phrase.target_length))
        + f"|{phrase.start}-{phrase.end - 1}| "
        for phrase in translation.phrases
        if phrase.target_length
    )


def _alignment(translation: native.Translation, targets: Sequence[native.TargetToken]) -> str:
    """Phrase by phrase, and within a phrase by source position."""
    points, tokens = [], enumerate(translation.tokens)
    for phrase in translation.phrases:
        own = [next(tokens) for _ in range(phrase.target_length)]
        points += sorted((i, j) for j, token in own for i in targets[token].source_positions)
    return "".join(f"{i}-{j} " for i, j in points)


def _spans(translation: native.Translation) -> str:
    def written(start: int, end: int) -> str:
        return f"{start}-{end - 1}" if end - start > 1 else str(start)

    parts, position = [], 0
    for phrase in translation.phrases:
        end = position + phrase.target_length
        parts.append(f"{written(phrase.start, phrase.end)}={written(position, end)}")
        position = end
    return " ".join(parts)
