"""Decodes tokenised lines, and writes the results as Moses does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.vocabulary import Spelling
from tilmach_decoder.decoder import Decoder
from tilmach_decoder.moses import feature_sets as kinds
from tilmach_decoder.moses.escapes import (
    escape,
    is_factored,
    source_from_moses,
    split_tokens,
    unescape,
)
from tilmach_decoder.moses.markup import MarkedSentence, parse_markup
from tilmach_decoder.moses.mbr import minimum_risk
from tilmach_decoder.moses.options import RunOptions, XmlMode
from tilmach_decoder.moses.sentence_table import SentenceTables
from tilmach_decoder.moses.table_limit import TargetScorer
from tilmach_decoder.phrase_table import PhraseTable

_DIGITS = frozenset("0123456789")  # Moses drops no unknown word that has one


@dataclass(frozen=True)
class Decoded:
    """The output for one line."""

    best: str
    score: float
    nbest: list[str]  # lines of the n-best file, without the sentence number that starts them


class MosesRunner:
    """Translates lines with one decoder, in Moses's formats."""

    def __init__(
        self,
        decoder: Decoder,
        table: PhraseTable,
        sets: Sequence[kinds.FeatureSet],
        options: RunOptions,
        *,
        escaped: bool,
    ) -> None:
        """`table` is the decoder's. `escaped` says whether its tokens have Moses's escapes."""
        self._decoder = decoder
        self._options = options
        self._to_source = str if escaped else source_from_moses
        self._to_target = str if escaped else unescape
        self._from_target = str if escaped else escape
        self._features = _feature_template(sets, decoder.settings.feature_names)
        first_table = next(each for each in sets if each.kind == kinds.TRANSLATION)
        self._sentence_tables = SentenceTables(
            table,
            TargetScorer(decoder.lm, decoder.settings.weights),
            decoder.settings,
            len(first_table.members),
            options.xml_mode,
        )

    def decode(self, line: str) -> Decoded:
        options, spelling = self._options, Spelling(self._decoder.lm.vocabulary)
        marked = self._parse(line)
        if not marked.tokens:
            return self._empty_line()
        decoder, sentence = self._prepare(marked, spelling)
        lines = []
        if options.nbest_size or not options.mbr_size:
            found = decoder.search(sentence, options.nbest_size or 1, native.Deadline())
            best = found.translations[0]
            if options.nbest_size:
                lines = self._nbest_lines(found, spelling)
        if options.mbr_size:
            found, best = self._search_minimum_risk(decoder, sentence)

        targets = found.tokens
        words = self._spell(targets, spelling)
        text = _segmented(best, words) if options.segmentation else _surface(best, words)
        if options.score:
            text = f"{best.score:g} {text}"
        if options.alignment:
            text += f"||| {_alignment(best, targets)}"
        return Decoded(text, best.score, lines)

    def _empty_line(self) -> Decoded:
        """Moses gives it the score 0, without even the probability of the sentence's end."""
        options, zeros = self._options, [0] * len(self._decoder.settings.feature_names)
        text = ("0 " if options.score else "") + ("||| " if options.alignment else "")
        fields = ["", self._features.format(*zeros), "0"]
        fields += ["" for wanted in (options.nbest_segmentation, options.nbest_alignment) if wanted]
        return Decoded(text, 0, [" ||| ".join(fields)] if options.nbest_size else [])

    def _parse(self, line: str) -> MarkedSentence:
        if self._options.xml_mode is XmlMode.PASS_THROUGH:
            marked = MarkedSentence(split_tokens(line))
        else:
            marked = parse_markup(line, self._options.xml_brackets)
        limits.check_limit("tokens in one sentence", len(marked.tokens), limits.MAX_SENTENCE_TOKENS)
        given = (token for each in marked.translations for token in each.tokens)
        if any(map(is_factored, (*marked.tokens, *given))):
            reads_tags = self._options.xml_mode is not XmlMode.PASS_THROUGH
            advice = "" if reads_tags else ", or give -xml-input for tags"
            raise InvalidInputError(f"factored input is not supported; write a | as &#124;{advice}")
        if self._options.monotone_at_punctuation:
            marked.add_walls_at_punctuation()
        return marked

    def _prepare(
        self, marked: MarkedSentence, spelling: Spelling
    ) -> tuple[Decoder, native.SourceSentence]:
        """The sentence in numbers, and the decoder that has all of its translations."""

        def target_id(token: str) -> int:
            return spelling.id(self._to_target(token))

        decoder = self._decoder
        words = [decoder.source_vocabulary.id(self._to_source(token)) for token in marked.tokens]
        if marked.translations and self._options.xml_mode is not XmlMode.IGNORE:
            table = self._sentence_tables.build(words, marked.translations, target_id)
            decoder = replace(decoder, table=table.open()).with_search(
                {"table_limit": len(table.records)}
            )
            words = list(range(len(words)))
        drops = self._options.drop_unknown
        copies = [
            [] if drops and _DIGITS.isdisjoint(token) else [target_id(token)]
            for token in marked.tokens
        ]
        return decoder, native.SourceSentence(
            words, copies, [], [], blocks=list(marked.zones), barriers=marked.barriers()
        )

    def _search_minimum_risk(
        self, decoder: Decoder, sentence: native.SourceSentence
    ) -> tuple[native.NBestList, native.Translation]:
        decoder = decoder.with_search({"distinct": True})
        found = decoder.search(sentence, self._options.mbr_size, native.Deadline())
        words, translations = [token.word for token in found.tokens], found.translations
        candidates = [[words[i] for i in each.tokens] for each in translations]
        scores = [each.score for each in translations]
        return found, translations[minimum_risk(candidates, scores, self._options.mbr_scale)]

    def _spell(self, targets: Sequence[native.TargetToken], spelling: Spelling) -> list[str]:
        """Each token with the space after it."""
        words = [self._from_target(spelling.token(token.word)) for token in targets]
        prefix, suffix = self._options.unknown_marks
        if prefix or suffix:
            for index, token in enumerate(targets):
                if token.origin == native.Origin.COPIED:
                    words[index] = prefix + words[index] + suffix
        return [word + " " for word in words]

    def _nbest_lines(self, found: native.NBestList, spelling: Spelling) -> list[str]:
        targets, translations = found.tokens, found.translations
        words, lines = self._spell(targets, spelling), []
        for each, values in zip(
            translations, self._decoder.feature_values(found, translations), strict=True
        ):
            fields = [_surface(each, words), self._features.format(*values), f"{each.score:g}"]
            if self._options.nbest_segmentation:
                fields.append(_spans(each))
            if self._options.nbest_alignment:
                fields.append(_alignment(each, targets))
            lines.append(" ||| ".join(fields))
        return lines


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
