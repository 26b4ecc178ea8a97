"""A trained segmenter: splits text into sentences, and writes each in every granularity."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tilmach_common.model.storage import StoredSettings, read_json
from tilmach_common.text.language import Language
from tilmach_common.text.scripts import script_of
from tilmach_common.text.sentences import sentence_ends, split_pieces
from tilmach_common.text.words import Word
from tilmach_common.v1 import common_pb2 as common
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence, SegmentedText
from tilmach_segmenter import unsupervised
from tilmach_segmenter.context import ContextModel, Reading
from tilmach_segmenter.morphology import AnalyserName, Morphology, open_analyser, read_if_present
from tilmach_segmenter.morphology_file import Analysis
from tilmach_segmenter.views import GRANULARITIES, AnalysedWord

FOLDER = "segmenter"  # within a model
WORDS, CONTEXT = "words.json", "context.json"

LONGEST_WORD = 50  # a longer one is noise, and is left whole
_MOST_MORPHS = 12  # so that the longest piece of a line stays within the decoder's limit
_KNOWN_SHARE = 0.3  # of a line's words after conversion; fewer means another language


@dataclass(frozen=True)
class SegmenterSettings(StoredSettings):
    """Which analyser a segmenter has, and the scripts that it learnt, commonest first."""

    analyser: AnalyserName
    scripts: list[str]
    morfessor_corpus_weight: float | None = None  # a record of what training chose


class _Options(NamedTuple):
    """The ways to read one word."""

    readings: list[Reading]
    analysed: list[AnalysedWord]


class Segmenter:
    """Splits text into sentences and words, and analyses each word's morphology."""

    def __init__(self, folder: Path, language: Language, use_context: bool = True) -> None:
        settings = SegmenterSettings.load(folder)
        self._language = language
        self._scripts = settings.scripts
        self._known_words = frozenset(read_json(folder / WORDS))
        analyser = open_analyser(settings.analyser, folder, self._known_words, language)
        self._morphology = Morphology(folder, analyser, language)
        self._subwords = unsupervised.MorfessorAnalyser(read_if_present(folder / unsupervised.FILE))
        self._context = ContextModel(read_if_present(folder / CONTEXT) if use_context else {})
        self._analyse = lru_cache(maxsize=1 << 17)(self._analyse_uncached)

    def segment_text(
        self, text: str, granularities: Iterable[str], check_time: Callable[[], None] = lambda: None
    ) -> SegmentedText:
        result = SegmentedText()
        notices = {}
        line_start = 0
        for number, line in enumerate(text.split("\n")):
            words = self._language.words(line)
            notice = self._script_notice(words)
            if notice:
                notices[notice.kind] = notice
            ends, first = {*sentence_ends(words), len(words) - 1}, 0
            for piece in split_pieces(words):
                check_time()
                sentence = result.sentences.add(
                    line=number,
                    keys=map(self._language.key, piece),
                    sentence_ends=(i for i in range(len(piece)) if first + i in ends),
                )
                self._fill(sentence, piece, granularities, line_start, _converts(notice))
                first += len(piece)
            line_start += len(line) + 1
        result.notices.extend(notices.values())
        return result

    def segment_line(self, line: str, granularities: Iterable[str]) -> SegmentedSentence:
        """Segments a line of a corpus, which is never cut into pieces."""
        sentence, words = SegmentedSentence(), self._language.words(line)
        self._fill(sentence, words, granularities, 0, _converts(self._script_notice(words)))
        return sentence

    def _fill(
        self,
        sentence: SegmentedSentence,
        words: Sequence[Word],
        granularities: Iterable[str],
        offset: int,
        convert: bool,
    ) -> None:
        sentence.start, sentence.end = offset + words[0].start, offset + words[-1].end
        options = [self._analyse_word(word, convert) for word in words]
        chosen = self._context.choose([each.readings for each in options])
        analysed = [each.analysed[index] for each, index in zip(options, chosen, strict=True)]
        ends = set(sentence_ends(words))
        for granularity in granularities:
            tokens = sentence.views[granularity].tokens
            write = GRANULARITIES[granularity]
            for index, (word, analysis) in enumerate(zip(words, analysed, strict=True)):
                kind = common.TOKEN_KIND_PROTECTED if analysis.is_name else word.kind
                for place, text in enumerate(write(analysis)):
                    token = tokens.add(
                        text=text,
                        kind=common.TOKEN_KIND_SUFFIX if place else kind,
                        word_index=index,
                        start=offset + word.start,
                        end=offset + word.end,
                        # An unknown stem is copied as its whole word, so a suffix has no copy.
                        surface="" if place else word.surface,
                    )
                    if analysis.stand_in and not place:
                        token.fallback = write(analysis.stand_in)[0]
                if index in ends:
                    token.ends_sentence = True

    def _analyse_word(self, word: Word, convert: bool) -> _Options:
        text = self._convert(word) if convert else word.surface
        # Unusually long words would let a stream of noise fill the cache with large keys.
        analyse = self._analyse if len(text) <= LONGEST_WORD else self._analyse_uncached
        return analyse(text, word.suffixes, word.kind == common.TOKEN_KIND_WORD)

    def _analyse_uncached(self, text: str, suffixes: tuple[str, ...], is_word: bool) -> _Options:
        word, *marked = map(self._language.fold, (text, *suffixes))
        is_native = is_word and script_of(word) in self._scripts
        if is_native and len(word) <= LONGEST_WORD:
            readings = self._morphology.readings(word)
            return _Options(readings, [self._read(word, each, marked) for each in readings])
        parts = _capped((word, *marked))
        whole = ("".join(parts),) if is_native else parts
        is_name = is_word and not is_native and (bool(marked) or text != word)
        analysed = AnalysedWord(whole, word, parts, parts, is_name)
        return _Options([Reading(word, (word,), 1.0)], [analysed])

    def _read(self, word: str, reading: Reading, marked: Sequence[str] = ()) -> AnalysedWord:
        relative = self._morphology.stand_in(word, reading.stem)
        return AnalysedWord(
            (word + "".join(marked),),
            reading.stem,
            _capped((*reading.morphs, *marked)),
            _capped((*self._subwords.analyse(word), *marked)),
            stand_in=self._read(relative, self._morphology.readings(relative)[0])
            if relative
            else None,
        )

    def _convert(self, word: Word) -> str:
        if word.kind != common.TOKEN_KIND_WORD or script_of(word.surface) in self._scripts:
            return word.surface
        return self._language.transliterate(word.surface, self._scripts[0]) or word.surface

    def _script_notice(self, line: Sequence[Word]) -> common.Notice | None:
        """Decides what to do with a line that is mostly in a script that the model never saw."""
        words = [word for word in line if word.kind == common.TOKEN_KIND_WORD]
        foreign = [word for word in words if script_of(word.surface) not in self._scripts]
        if 2 * len(foreign) <= len(words) or not self._scripts:
            return None
        found, learnt = script_of(foreign[0].surface).title(), self._scripts[0].title()
        known = sum(self._convert(word) in self._known_words for word in foreign)
        if known >= _KNOWN_SHARE * len(foreign):
            return common.Notice(
                kind=common.NOTICE_KIND_SCRIPT_CONVERTED,
                message=f"converted from {found} to {learnt} script before translation",
            )
        return common.Notice(
            kind=common.NOTICE_KIND_SCRIPT_UNKNOWN,
            message=f"the text is in {found} script but the model learnt {learnt}, "
            "so words that it does not know are copied",
        )


def _converts(notice: common.Notice | None) -> bool:
    return notice is not None and notice.kind == common.NOTICE_KIND_SCRIPT_CONVERTED


def _capped(morphs: Analysis) -> Analysis:
    if len(morphs) <= _MOST_MORPHS:
        return morphs
    return (*morphs[: _MOST_MORPHS - 1], "".join(morphs[_MOST_MORPHS - 1 :]))
