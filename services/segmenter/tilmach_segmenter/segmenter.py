"""A trained segmenter: splits text into sentences, and writes each in every granularity."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Self

from tilmach_common.model.content import Negations, StemStatistics
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.target_style import TargetStyle
from tilmach_common.text import paired_marks
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.negation import Negation
from tilmach_common.text.scripts import script_of
from tilmach_common.text.sentences import sentence_ends, split_pieces
from tilmach_common.text.words import Word
from tilmach_common.v1 import common_pb2 as common
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence, SegmentedText
from tilmach_segmenter import dictionary, transcription
from tilmach_segmenter.analysis import Spelling, WordAnalyser
from tilmach_segmenter.dictionary import Dictionary
from tilmach_segmenter.found import Found
from tilmach_segmenter.lines import Line, LineSplitter
from tilmach_segmenter.lookup import Lookup
from tilmach_segmenter.morphology import read_if_present
from tilmach_segmenter.negating import negating_letter, with_negated
from tilmach_segmenter.transcription import Transcriber
from tilmach_segmenter.views import GRANULARITIES, AnalysedWord

FOLDER = "segmenter"  # within a model
TRANSLATED = "translated.json"

_Mark = tuple[str, common.Pairing.ValueType]  # a SourceToken's target and pairing
_UNKNOWN_WORD_IMPORTANCE = 5.0  # the language model objects to its copy, and it may be a name
_LISTED_WORD_IMPORTANCE = 15.0  # it objects to each token of a rare sense, which no vote may drop
_SHORTEST_CONTENT_WORD = 4  # letters, where the model has no statistics of stems


class Segmenter:
    """Splits text into sentences and words, and says what the decoders need to know of each.

    Training segments its corpus before it has the parts that are optional here.
    """

    def __init__(
        self,
        folder: Path,
        language: Language,
        *,
        style: TargetStyle | None = None,
        stems: StemStatistics | None = None,
        negations: Negations | None = None,
        dictionary: Dictionary | None = None,
        transcriber: Transcriber | None = None,
        use_context: bool = True,
        has_outside_voter: bool = False,
    ) -> None:
        self._language, self._style, self._stems = language, style or TargetStyle(), stems
        self._negations = negations or Negations(Negation([], []), Negation([], []))
        self._analyser = WordAnalyser(folder, language, use_context=use_context)
        self.scripts, self.known_words = self._analyser.scripts, self._analyser.known_words
        # An outside voter guesses better, and would be forced to take our spelling of a name.
        transcriber = None if has_outside_voter else transcriber
        self._lookup = None
        if stems and (dictionary or transcriber):
            self._lookup = Lookup(
                language,
                self._analyser,
                dictionary,
                transcriber,
                stems.linked,
                guesses=not has_outside_voter,
            )
        self.lines = LineSplitter(
            language,
            self._analyser,
            translated=frozenset(read_if_present(folder / TRANSLATED)),
            target_words=self._style.words,
            is_translatable=self._lookup.can_translate if self._lookup else lambda _: False,
            lacks_only_names=not has_outside_voter,
        )

    @classmethod
    def of_model(cls, model: Path) -> Self:
        manifest = Manifest.load(model, FOLDER)
        language = get_language(manifest.source_language)
        for part in (dictionary.FOLDER, transcription.FOLDER):
            manifest.verified(model, part)
        return cls(
            model / FOLDER,
            language,
            style=TargetStyle.of_model(model),
            stems=StemStatistics.of_model(model),
            negations=Negations.of_model(model),
            dictionary=Dictionary.if_present(model),
            transcriber=Transcriber.if_present(model, language),
            has_outside_voter=bool(manifest.outside_systems),
        )

    def analyse(self, word: str) -> AnalysedWord:
        """Out of context."""
        return self._analyser.analyse_alone(word)

    def segment_text(
        self,
        text: str,
        granularities: Iterable[str],
        check_time: Callable[[], None] = lambda: None,
        learnt: Collection[str] = (),
    ) -> SegmentedText:
        result = SegmentedText()
        notices = {}
        offset = 0
        for number, raw in enumerate(text.split("\n")):
            line = self.lines.split(raw, learnt)
            if line.notice:
                notices[line.notice.kind] = line.notice
            marks, ends = self._marks(line.words), {*sentence_ends(line.words), len(line.words) - 1}
            first = 0
            for piece in split_pieces(line.words):
                check_time()
                indexes = range(first, first + len(piece))
                sentence = result.sentences.add(
                    line=number,
                    keys=line.keys[first : indexes.stop],
                    sentence_ends=(i - first for i in indexes if i in ends),
                )
                self._fill(sentence, line, indexes, granularities, marks=marks, offset=offset)
                first = indexes.stop
            offset += len(raw) + 1
        result.notices.extend(notices.values())
        return result

    def segment_line(
        self, text: str, granularities: Iterable[str], learnt: Collection[str] = ()
    ) -> SegmentedSentence:
        """Segments a line of a corpus, which is never cut into pieces."""
        sentence, line = SegmentedSentence(), self.lines.split(text, learnt)
        marks = self._marks(line.words)
        self._fill(sentence, line, range(len(line.words)), granularities, marks=marks, offset=0)
        return sentence

    def _marks(self, words: Sequence[Word]) -> dict[int, _Mark]:
        """How to write each quotation mark and bracket, by its word's index."""
        partners, marks, depth = paired_marks.pair_marks(words), {}, 0
        for index, word in enumerate(words):
            mark, is_quote = word.surface, word.surface in paired_marks.QUOTE_MARKS
            if index in partners and mark in self._style.unwritten:
                continue  # as plain punctuation, it is absorbed by the phrases around it
            if index in partners:
                opens = index < partners[index]
                depth -= is_quote and not opens
                target = self._style.paired(mark, opens=opens, depth=depth)
                marks[index] = target, common.PAIRING_OPENS if opens else common.PAIRING_CLOSES
                depth += is_quote and opens
            elif mark in paired_marks.BRACKET_MARKS or (
                is_quote and mark not in paired_marks.APOSTROPHES
            ):
                marks[index] = self._style.unpaired(mark), common.PAIRING_UNSPECIFIED
        return marks

    def _fill(
        self,
        sentence: SegmentedSentence,
        line: Line,
        indexes: range,
        granularities: Iterable[str],
        *,
        marks: dict[int, _Mark],
        offset: int,
    ) -> None:
        words = line.words[indexes.start : indexes.stop]
        sentence.start, sentence.end = offset + words[0].start, offset + words[-1].end
        spellings = [self._spelling(word, convert=line.is_converted) for word in words]
        views = [(GRANULARITIES[name], sentence.views[name].tokens) for name in granularities]
        ends = set(sentence_ends(words))
        analyses = self._analyser.analyse(spellings)
        learnt = {
            i
            for i, word in enumerate(words)
            if line.learnt and self._is_learnt(word, analyses[i], line)
        }
        found = list(map(Found, analyses))
        if self._lookup:
            found = self._lookup.sentence(spellings, analyses, learnt)
        for index, (analysis, senses, spelling) in enumerate(found):
            word = words[index]
            first = self._first_token(word, analysis, marks.get(indexes.start + index))
            first.word_index, first.start, first.end = index, offset + word.start, offset + word.end
            negation = None
            if word.kind == common.TOKEN_KIND_WORD:
                negation = negating_letter(found[index], self._negations)
                first.unknown |= self._may_be_name(words, index)
                if index in learnt:
                    first.is_learnt, first.target = True, ""
                first.senses.extend(
                    senses if negation is None else with_negated(senses, self._negations.target)
                )
                if senses and analysis.unknown:
                    first.importance = _LISTED_WORD_IMPORTANCE
            if spelling:
                first.is_transcribed, first.target = True, spelling
            for write, tokens in views:
                stem, *suffixes = texts = write(analysis)
                first.text = stem
                if analysis.stand_in:
                    first.fallback = write(analysis.stand_in)[0]
                tokens.append(first)
                # An unknown stem is copied as its whole word, so a suffix has no surface.
                for suffix in suffixes:
                    tokens.add(
                        text=suffix,
                        kind=common.TOKEN_KIND_SUFFIX,
                        word_index=index,
                        start=first.start,
                        end=first.end,
                    )
                if negation is not None:
                    tokens[_token_at(texts, negation) - len(texts)].negates = True
                if index in ends:
                    tokens[-1].ends_sentence = True

    def _spelling(self, word: Word, *, convert: bool) -> Spelling:
        is_word = word.kind == common.TOKEN_KIND_WORD
        text = self.lines.convert(word.surface) if convert and is_word else word.surface
        return Spelling(text, word.suffixes, is_word)

    def _first_token(
        self, word: Word, analysis: AnalysedWord, mark: _Mark | None
    ) -> common.SourceToken:
        """With all that is the same in every granularity."""
        token = common.SourceToken(kind=word.kind, surface=word.surface)
        if mark:
            token.target, token.pairing = mark
        elif word.kind == common.TOKEN_KIND_PROTECTED:
            token.atom_class = word.atom_class
            token.unknown = word.atom_class == common.ATOM_CLASS_NAME and self._is_lacking(word)
        elif word.kind == common.TOKEN_KIND_WORD:
            token.unknown = analysis.unknown
            token.importance, token.fertility = self._contribution(analysis)
            token.target = word.surface if analysis.copied else ""
            if analysis.unknown:
                token.importance = _UNKNOWN_WORD_IMPORTANCE
        return token

    def _is_learnt(self, word: Word, analysis: AnalysedWord, line: Line) -> bool:
        if self._language.fold(word.surface) not in line.learnt:
            return False
        is_unlinked = self._lookup is not None and self._lookup.is_unlinked(analysis)
        return is_unlinked or self._analyser.is_unseen(word.surface)

    def _may_be_name(self, words: Sequence[Word], index: int) -> bool:
        """Turner has a known stem, but the reader should check that it is not read as "turn"."""
        text = words[index].surface
        stands_out = index == 1 or (index > 0 and words[index - 1].surface.islower())
        return stands_out and text.istitle() and self._analyser.is_unseen(text)

    def _is_lacking(self, name: Word) -> bool:
        """A name in the source's own script may be a word that should have been translated."""
        first, *rest = name.surface.split()
        if any(map(str.islower, rest)):
            return False  # it is text in another language
        is_acronym = first.isascii() and (len(first) == 1 or not first[1:].islower())
        is_native = script_of(first) in self._analyser.scripts
        return (
            first[0].isupper()
            and is_native
            and not is_acronym
            and self._analyser.is_unknown_name(first)
        )

    def _contribution(self, word: AnalysedWord) -> tuple[float, float]:
        if self._stems:
            return self._stems.stems.get(word.stem, self._stems.unseen)
        whole = word.whole[0]
        is_content = len(whole) >= _SHORTEST_CONTENT_WORD
        return float(is_content and not self._analyser.morphology.is_common(whole)), 0.0


def _token_at(texts: Sequence[str], letter: int) -> int:
    """The index of the token with a word's letter, or near it if morphs change their form."""
    ends = accumulate(map(len, texts))
    return next((index for index, end in enumerate(ends) if letter < end), len(texts) - 1)
