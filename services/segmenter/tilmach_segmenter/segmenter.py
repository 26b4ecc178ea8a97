"""A trained segmenter: splits text into sentences, and writes each in every granularity."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from tilmach_common.storage import read_json, write_json
from tilmach_common.text.language import Language
from tilmach_common.text.scripts import main_scripts, script_of
from tilmach_common.text.sentences import sentence_ends, split_pieces
from tilmach_common.text.words import Word
from tilmach_common.v1 import common_pb2 as common
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence, SegmentedText
from tilmach_segmenter.crf import CrfAnalyser
from tilmach_segmenter.morphology_file import Analysis
from tilmach_segmenter.unsupervised import MorfessorAnalyser
from tilmach_segmenter.views import GRANULARITIES, AnalysedWord

FOLDER = "segmenter"  # within a model

_ANALYSERS: dict[str, type[CrfAnalyser | MorfessorAnalyser]] = {
    "crf": CrfAnalyser,
    "morfessor": MorfessorAnalyser,
}
_LONGEST_WORD = 50  # a longer one is noise, and is left whole
_MOST_MORPHS = 12  # so that the longest piece of a line stays within the decoder's limit
_KNOWN_SHARE = 0.3  # of a line's words after conversion; fewer means another language


def train_segmenter(
    lines: Iterable[str],
    gold: Sequence[tuple[str, Analysis]] | None,
    language: Language,
    folder: Path,
) -> None:
    """Learns from gold segmentations if there are any, and from the corpus alone if not."""
    counts = Counter(
        language.fold(word.surface)
        for line in lines
        for word in language.words(line)
        if word.kind == common.TOKEN_KIND_WORD and len(word.surface) <= _LONGEST_WORD
    )
    scripts = main_scripts(counts.elements())
    native_words = Counter({word: n for word, n in counts.items() if script_of(word) in scripts})
    settings = {"analyser": "crf" if gold else "morfessor", "scripts": scripts}
    write_json(folder / "settings.json", settings)
    write_json(folder / "words.json", sorted(native_words), indent=0)
    if gold:
        CrfAnalyser.train(gold, folder)
    else:
        MorfessorAnalyser.train(native_words, folder)


class Segmenter:
    def __init__(self, folder: Path, language: Language) -> None:
        settings = read_json(folder / "settings.json")
        self._language = language
        self._scripts: list[str] = settings["scripts"]
        self._known_words = frozenset(read_json(folder / "words.json"))
        self._analyser = _ANALYSERS[settings["analyser"]](folder)
        self._analyser_lock = threading.Lock()  # a CRF tagger holds the word that it works on
        self._analyse = lru_cache(maxsize=1 << 17)(self._analyse_uncached)

    def segment_text(self, text: str, granularities: Iterable[str]) -> SegmentedText:
        result = SegmentedText()
        notices = {}
        line_start = 0
        for line in text.split("\n"):
            words = self._language.words(line)
            notice = self._script_notice(words)
            if notice:
                notices[notice.kind] = notice
            for piece in split_pieces(words):
                sentence = result.sentences.add()
                self._fill(sentence, piece, granularities, line_start, _converts(notice))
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
        analysed = [self._analyse_word(word, convert) for word in words]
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
                if index in ends:
                    token.ends_sentence = True

    def _analyse_word(self, word: Word, convert: bool) -> AnalysedWord:
        text = self._convert(word) if convert else word.surface
        # Unusually long words would let a stream of noise fill the cache with large keys.
        analyse = self._analyse if len(text) <= _LONGEST_WORD else self._analyse_uncached
        return analyse(text, word.suffixes, word.kind == common.TOKEN_KIND_WORD)

    def _analyse_uncached(
        self, text: str, suffixes: tuple[str, ...], is_word: bool
    ) -> AnalysedWord:
        stem, *marked = map(self._language.fold, (text, *suffixes))
        if not is_word or script_of(stem) not in self._scripts:
            parts = _capped((stem, *marked))
            return AnalysedWord(parts, parts, is_word and (bool(marked) or text != stem))
        morphs: Analysis = (stem,)
        if len(stem) <= _LONGEST_WORD:
            with self._analyser_lock:
                morphs = self._analyser.analyse(stem)
        return AnalysedWord((stem + "".join(marked),), _capped((*morphs, *marked)))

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
