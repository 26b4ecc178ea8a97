"""Plays a translator's session on held-out pairs, through the code that serves."""

from collections.abc import Collection

from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.evidence.gathering import gather_evidence
from tilmach_common.evidence.learnt import LearntExamples
from tilmach_common.evidence.new_words import translated_words
from tilmach_common.text.language import Language
from tilmach_common.v1.decoder_pb2 import Evidence
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence
from tilmach_segmenter.segmenter import Segmenter


class Replay:
    """Gives each sentence the evidence that it would have had at that point."""

    def __init__(
        self,
        segmenter: Segmenter,
        trained: TrainedExamples,
        source: Language,
        target: Language,
        granularities: Collection[str],
    ) -> None:
        self._segmenter, self._trained, self._source = segmenter, trained, source
        self._learnt = LearntExamples(trained, source, target)
        self._views = dict.fromkeys((*trained.view_names, *granularities))

    def prepare(self, source: str) -> tuple[SegmentedSentence, dict[str, Evidence]]:
        learnt_words = self._learnt.new_words.in_text(source)
        sentence = self._segmenter.segment_line(source, self._views, learnt_words)
        names = dict.fromkeys(self._trained.view_names)
        return sentence, gather_evidence(sentence.views, names, self._trained, self._learnt)

    def learn(self, source: str, target: str) -> None:
        learnt_words = translated_words(source, target, self._source)
        sentence = self._segmenter.segment_line(source, self._views, learnt_words)
        if pair := self._learnt.analyse(sentence.views, source, target):
            self._learnt.add(source, pair, is_edited=True)
