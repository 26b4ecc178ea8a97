"""The stage that picks the best translation that passes the checker, and warns of what is left."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice

from tilmach_common.codec.case_hints import CaseHints
from tilmach_common.codec.target_codec import TargetCodec
from tilmach_common.rpc.decoder_input import NAME_JOINERS
from tilmach_common.rpc.nbest import hypothesis_tokens
from tilmach_common.text.chinese import NUMERALS
from tilmach_common.text.cldr import separator_table
from tilmach_common.text.language import Language
from tilmach_common.text.negation import Negation
from tilmach_common.text.writing import Span, write, zone_places
from tilmach_common.v1 import translator_pb2 as api
from tilmach_common.v1.common_pb2 import (
    ATOM_CLASS_NUMBER,
    ORIGIN_COPIED,
    TOKEN_KIND_PROTECTED,
    TOKEN_KIND_SUFFIX,
    TOKEN_KIND_WORD,
    NBestList,
    SourceToken,
    TargetToken,
)
from tilmach_gateway.translate.checker import Checker, Fault, Finding
from tilmach_gateway.translate.segment import Candidate, Segment
from tilmach_gateway.translate.tidying import tidy

_MOST_TRIED = 30  # of one list
_CONTENT_WORD = 0.5  # importance
_SHORT_SENTENCE = 12  # words; a longer one is not given up for the sake of one pair of marks
_LONG_WORD = 5  # letters
_NEVER_OMITTED = 0.7  # importance


class Reviewer:
    """Reviews the segments of one language pair. `negation` is the target language's."""

    def __init__(
        self,
        source: Language,
        target: Language,
        negation: Negation,
        outside_systems: Collection[str] = (),
    ) -> None:
        # Only an outside voter can tell a fraction from a version's number.
        self._separators = separator_table(source.tag, target.tag) if outside_systems else {}
        self._outside_systems = outside_systems
        self._target, self._negates = target, negation.test_for(target)

    def review(self, segment: Segment, *, count: int, include_systems: bool) -> None:
        """Turns the segment's n-best lists into `count` translations at most."""
        review = _Review(segment, self._target, self._separators, list(self._hints(segment)))
        segment.translations = list(islice(review.passing(segment.ranking), count))
        findings: Sequence[Finding] = ()
        if not segment.translations:
            rescued = chain.from_iterable(map(review.passing, segment.lists.values()))
            segment.translations = [next(rescued, None) or review.last_resort(segment.ranking)]
            findings = review.check(segment.translations[0])
            if segment.quality and segment.translations[0].text == segment.text:
                segment.quality = 0.0  # the prediction was for another text
        best = segment.translations[0]
        if segment.network and best.text != review.write(segment.ranking, 0).text:
            segment.network = None  # it shows another path
        for name, nbest in segment.lists.items() if include_systems else ():
            segment.by_system[name] = next(review.passing(nbest), None) or review.last_resort(nbest)
        has_outside = any(name in segment.lists for name in self._outside_systems)
        # These hold on to whole replies.
        segment.lists, segment.ranking = {}, NBestList()
        if not segment.reuse:
            segment.warnings += map(review.warning, findings)
            segment.warnings += _word_warnings(segment, best, has_outside=has_outside)
            segment.warnings += self._negation_warnings(segment, best)

    def _hints(self, segment: Segment) -> Iterator[CaseHints]:
        """The later ones overrule the earlier."""
        for name in segment.lists.keys() & self._outside_systems:
            if isinstance(self._target, TargetCodec):
                tokens, hints = hypothesis_tokens(segment.lists[name]), CaseHints()
                hints.add(self._target.hints_in([t.cased or t.text for t in tokens if t.text]))
                yield hints
        if segment.case_hints:
            yield segment.case_hints

    def _negation_warnings(self, segment: Segment, best: Candidate) -> Iterator[api.Warning]:
        # A term is translated as a whole, but a negation in its ending is not part of it.
        endings = {use.words[-1] for use in segment.terms if use.reading.ending}
        negating = (t for t in segment.views["morpheme"].tokens if t.negates)
        in_endings = {t.word_index for t in negating if t.kind == TOKEN_KIND_SUFFIX} & endings
        forced = segment.forced_words - in_endings
        tokens = segment.views["word"].tokens
        negative = [t for t in tokens if t.negates and t.word_index not in forced]
        is_negative = any(not t.origin and self._negates(t.text) for t in best.tokens)
        if is_negative and not self._target.spaced:  # a character may be part of another word
            is_negative = any(map(self._negates, self._target.target_words(best.text)))
        if negative and not is_negative:
            message = "the source negates here, but the translation does not"
            yield _about(negative[0], api.WARNING_KIND_LOST_NEGATION, message)
        elif is_negative and not any(token.negates for token in tokens):
            message = "the translation negates, but the source does not seem to"
            yield _about(segment, api.WARNING_KIND_ADDED_NEGATION, message)


class _Review:
    """Checks the candidates of one segment."""

    def __init__(
        self,
        segment: Segment,
        target: Language,
        separators: Mapping[int, int],
        hints: Sequence[CaseHints],
    ) -> None:
        self._segment, self._target, self._hints = segment, target, hints
        words = segment.words
        forced = segment.forced_words
        free = [word for word in words if word.word_index not in forced]
        self._required: list[tuple[str, Span, api.WarningKind.ValueType]] = [
            (word.surface, (word.start, word.end), _kind_if_missing(word))
            for word in free
            if word.kind == TOKEN_KIND_PROTECTED
        ]
        for use in segment.forced:
            kind = (
                api.WARNING_KIND_TERM_NOT_USED if use in segment.terms else api.WARNING_KIND_NUMBER
            )
            span = words[use.words[0]].start, words[use.words[-1]].end
            self._required.append((target.join(use.target_tokens), span, kind))
        self._required += [
            (
                word.target.rstrip(NAME_JOINERS),
                (word.start, word.end),
                api.WARNING_KIND_UNKNOWN_WORD,
            )
            for word in free
            if word.is_transcribed and word.kind == TOKEN_KIND_WORD
        ]
        translatable = [w for w in free if w.kind == TOKEN_KIND_WORD and not w.is_transcribed]
        needs_words = any(
            not self._required or len(word.surface) > 2 or _has_content(word)
            for word in translatable
        )
        texts = [text for text, *_ in self._required]
        numbers = (word.surface for word in free if word.atom_class == ATOM_CLASS_NUMBER)
        respelt = {number: number.translate(separators) for number in numbers}
        self._checker = Checker(segment.text, texts, needs_words=needs_words, respelt=respelt)

    def passing(self, nbest: NBestList) -> Iterator[Candidate]:
        candidates = (self.write(nbest, rank) for rank in range(len(nbest.hypotheses)))
        limit = max(_MOST_TRIED, len(nbest.hypotheses) if nbest is self._segment.ranking else 0)
        return (c for c in islice(candidates, limit) if not self.check(c))

    def check(self, candidate: Candidate) -> list[Finding]:
        findings = self._checker.check(
            candidate.text, [t.text for t in candidate.tokens if t.stand_in]
        )
        if self._has_empty_zone(candidate.tokens):
            findings.append(Finding(Fault.EMPTY_PAIR))
        return findings

    def last_resort(self, nbest: NBestList) -> Candidate:
        """The source as it is loses nothing, and each of its words gets a warning."""
        best = self.write(nbest, 0)
        bearable = {Fault.UNPAIRED}
        if len(self._segment.words) > _SHORT_SENTENCE:
            bearable.add(Fault.EMPTY_PAIR)
        if all(finding.fault in bearable for finding in self.check(best)):
            return best
        segment, tokens, spans = self._segment, [], []
        for word in segment.words:
            start, end = word.start - segment.start, word.end - segment.start
            copy = TargetToken(text=segment.text[start:end], source_words=[word.word_index])
            copy.origin = ORIGIN_COPIED
            tokens.append(copy)
            spans.append((start, end))
        return Candidate(segment.text, tokens, spans)

    def warning(self, finding: Finding) -> api.Warning:
        kind = api.WARNING_KIND_STRUCTURE
        start, end = self._segment.start, self._segment.end
        if finding.required is not None:
            _, (start, end), kind = self._required[finding.required]
        elif finding.fault == Fault.NEW_NUMBER:
            kind = api.WARNING_KIND_NUMBER
        return api.Warning(kind=kind, message=finding.fault.value, start=start, end=end)

    def write(self, nbest: NBestList, rank: int) -> Candidate:
        # Copies, which let go of the reply that the list is part of.
        tokens = list(NBestList(tokens=hypothesis_tokens(nbest, rank)).tokens)
        tidy(tokens, self._segment.words, self._target, self._hints)
        text, spans = write(tokens, self._target)
        return Candidate(text, tokens, spans, nbest.hypotheses[rank].score)

    def _has_empty_zone(self, tokens: Sequence[TargetToken]) -> bool:
        """Whether a pair of marks or tags holds a word in the source, and none here."""
        for first, last in zone_places(tokens):
            start, end = tokens[first].source_words[0], tokens[last].source_words[0]
            inside = self._segment.words[start : end + 1]
            written = [t for t in tokens[first:last] if _is_word(t)]
            if any(word.kind == TOKEN_KIND_WORD for word in inside) and not written:
                return True
            if any(map(_has_content, inside)) and all(t.atom_class for t in written):
                return True
        return False


def _word_warnings(
    segment: Segment, best: Candidate, *, has_outside: bool
) -> Iterator[api.Warning]:
    copied = {
        w for token in best.tokens if token.origin == ORIGIN_COPIED for w in token.source_words
    }
    linked = {word for token in best.tokens if _is_word(token) for word in token.source_words}
    forced, listed = segment.forced_words, set(_in_used_senses(segment.words, best.tokens))
    for index, word in enumerate(segment.words):
        if index in forced:
            continue
        if word.kind == TOKEN_KIND_PROTECTED:
            if word.unknown:
                message = "the model does not know this word, so it is copied as a name"
                yield _about(word, api.WARNING_KIND_UNKNOWN_WORD, message)
        elif index in copied and word.kind == TOKEN_KIND_WORD:
            message = "the model could not translate this word, so it is copied"
            yield _about(word, api.WARNING_KIND_UNKNOWN_WORD, message)
        elif word.is_transcribed and word.kind == TOKEN_KIND_WORD:
            message = "the model does not know this word, so it is transcribed as a name"
            yield _about(word, api.WARNING_KIND_TRANSCRIBED_NAME, message)
        elif segment.is_far or (
            has_outside and (word.unknown or word.fallback or not word.fertility)
        ):
            continue  # an outside voter may well know it, and its links are only a guess
        elif word.unknown and index not in listed:
            message = "the model does not know this word, and guessed from its parts"
            yield _about(word, api.WARNING_KIND_UNKNOWN_WORD, message)
        elif word.importance >= _NEVER_OMITTED and index not in linked:
            yield _about(word, api.WARNING_KIND_OMITTED_WORD, "this word may be left out")
    for token, (_, end) in zip(best.tokens, best.spans, strict=True):
        if token.atom_class == ATOM_CLASS_NUMBER and best.text[end : end + 1] in NUMERALS:
            message = "a numeral follows this number, and may have changed its value"
            yield _about(segment.words[token.source_words[0]], api.WARNING_KIND_NUMBER, message)


def _in_used_senses(words: Sequence[SourceToken], tokens: Sequence[TargetToken]) -> Iterator[int]:
    """The indexes of the words that are translated as a dictionary has them."""
    for word in words:
        if word.unknown or any(sense.further_words for sense in word.senses):
            index = word.word_index
            own = "".join(token.text for token in tokens if index in token.source_words).lower()
            for sense in word.senses:
                if not sense.is_guess and "".join(sense.target_tokens).lower() in own:
                    yield from range(index, index + sense.further_words + 1)


def _has_content(word: SourceToken) -> bool:
    """A particle or an article may rightly become nothing."""
    is_long = len(word.surface) >= _LONG_WORD
    return word.kind == TOKEN_KIND_WORD and (is_long or word.importance >= _CONTENT_WORD)


def _is_word(token: TargetToken) -> bool:
    return not token.zone and any(map(str.isalnum, token.text))


def _kind_if_missing(atom: SourceToken) -> api.WarningKind.ValueType:
    is_number = atom.atom_class == ATOM_CLASS_NUMBER
    return api.WARNING_KIND_NUMBER if is_number else api.WARNING_KIND_STRUCTURE


def _about(
    part: SourceToken | Segment, kind: api.WarningKind.ValueType, message: str
) -> api.Warning:
    return api.Warning(kind=kind, message=message, start=part.start, end=part.end)
