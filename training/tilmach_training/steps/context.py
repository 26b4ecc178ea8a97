"""What the steps of one training run share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from tilmach_common.codec.morphs import Morphs
from tilmach_common.codec.target_codec import TargetCodec, morphs_folder
from tilmach_common.console import StepProgress, step
from tilmach_common.evidence.corpus import FOLDER as EXAMPLES_FOLDER
from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.evidence.hashed_views import view_names
from tilmach_common.model.content import NEGATION_FOLDER, STEMS_FOLDER, Negations, StemStatistics
from tilmach_common.model.rescoring import Scores
from tilmach_common.model.system import MORPHEME, STEM, WORD, System
from tilmach_common.model.target_style import FOLDER as STYLE_FOLDER
from tilmach_common.model.target_style import TargetStyle
from tilmach_common.model.vocabulary import RESERVED, Ids, Sentences, Vocabulary, class_token
from tilmach_common.text import copied_atoms
from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_formats.pairs import Pair
from tilmach_segmenter import dictionary, segmenter, transcription
from tilmach_segmenter.dictionary import Dictionary
from tilmach_segmenter.segmenter import Segmenter
from tilmach_segmenter.transcription import Transcriber
from tilmach_training.corpus.cleaning import CleanPair
from tilmach_training.corpus.training_text import (
    Split,
    TargetText,
    source_texts,
    with_free_characters,
)
from tilmach_training.steps.inputs import Inputs
from tilmach_training.steps.step import Given, Step
from tilmach_training.steps.workspace import Workspace
from tilmach_training.tuning.dev_set import DevSet
from tilmach_training.tuning.replay import Replay
from tilmach_training.tuning.tuner import Tuner

DEV_SCORE = "dev_bleu.json"  # in each folder of tuned settings
WHOLE = "whole"  # the target's words as units, even where their tokens are characters
_TUNING_FOLDER = "tuning"  # in the workspace's scratch


class Scorer(Protocol):
    """Scores given translations of held-out sentences, for tuning the rescoring."""

    def score(
        self, sentences: DevSet, lists: Sequence[NBestList], progress: StepProgress
    ) -> list[Scores]: ...


class Voter(Scorer, Protocol):
    """How an engine trains one system. It is asked for scores only if the system can score."""

    system: System
    settings_folder: str  # the output of its last step

    def steps(self) -> list[Step]: ...

    def parts_to_translate_with(self) -> list[str]:
        """What a step that calls `translate` declares, beside the settings."""

    def translate(self, sentences: DevSet, *, keep_repeats: bool) -> list[NBestList]: ...


class TrainingContext:
    """The inputs and the workspace, and the corpus in the forms that several steps need."""

    def __init__(self, inputs: Inputs, workspace: Workspace, systems: Sequence[System]) -> None:
        self.inputs, self.workspace = inputs, workspace
        self.pairs = [*inputs.train, *inputs.held_out]  # what its tables learn
        self._systems = systems
        self.outside_systems = [system.name for system in systems if system.is_outside]
        self.model: Path = workspace.model
        self._targets: dict[str, TargetText] = {}
        self._granularities = dict.fromkeys(system.reads for system in systems)

    @cached_property
    def tuning(self) -> "TrainingContext":
        """That of the parts with which the dev set is translated, and which must not know it."""
        return TuningContext(self, self._systems) if self.inputs.held_out else self

    def output(self, part: str) -> str:
        """How other steps name this context's version of a part that is learnt from its pairs."""
        return part

    def step(self, part: str, inputs: Sequence[str | Given], run: Callable[[Path], object]) -> Step:
        return Step(part, inputs, run)

    @property
    def versions(self) -> list["TrainingContext"]:
        """This one, and the one for tuning if that is another."""
        return list(dict.fromkeys((self, self.tuning)))

    @property
    def segmenter_parts(self) -> tuple[str, ...]:
        """What a step that uses `segmenter` declares."""
        return (
            self.output(segmenter.FOLDER),
            STEMS_FOLDER,
            NEGATION_FOLDER,
            STYLE_FOLDER,
            self.output(EXAMPLES_FOLDER),
            *self.dictionary_parts,
            transcription.FOLDER,
        )

    @property
    def dictionary_parts(self) -> list[str]:
        """Empty if the model has no dictionary."""
        has_one = self.inputs.dictionaries or self.inputs.inherits(dictionary.FOLDER)
        return [dictionary.FOLDER] if has_one else []

    def target_parts(self, unit: str) -> list[str]:
        """What a step that cuts the target into these units declares."""
        return [] if unit in (WORD, WHOLE) else [morphs_folder(MORPHEME if unit == STEM else unit)]

    @property
    def codec_parts(self) -> list[str]:
        """What a step that gives `language` to a decoder or the combiner declares."""
        units = (MORPHEME, *(system.writes for system in self.inputs.systems))
        return [part for unit in units for part in self.target_parts(unit) if self.inputs.is_rich]

    @cached_property
    def language(self) -> Language:
        """The target, with the parts of its codec that steps make."""
        target = self.inputs.target
        return target.in_model(self.workspace.model) if isinstance(target, TargetCodec) else target

    def splitter(self, unit: str) -> Split:
        if unit in (WORD, WHOLE):
            return self.inputs.target.word_tokens if unit == WORD else lambda word: (word,)
        morphs = Morphs.load(self.workspace.model / self.target_parts(unit)[0])
        return morphs.stem if unit == STEM else morphs.split

    @cached_property
    def corpus_segmenter(self) -> Segmenter:
        """Without the parts that are learnt from its output."""
        return Segmenter(self.model / segmenter.FOLDER, self.inputs.source)

    @cached_property
    def segmenter(self) -> Segmenter:
        """As the finished model has it."""
        return Segmenter(
            self.model / segmenter.FOLDER,
            self.inputs.source,
            style=TargetStyle.load(self.workspace.model / STYLE_FOLDER),
            stems=StemStatistics.load(self.workspace.model / STEMS_FOLDER),
            negations=self.negations,
            dictionary=Dictionary.if_present(self.workspace.model),
            transcriber=Transcriber.if_present(self.workspace.model, self.inputs.source),
            has_outside_voter=bool(self.outside_systems),
        )

    @cached_property
    def negations(self) -> Negations:
        return Negations.load(self.workspace.model / NEGATION_FOLDER)

    def target_words(self, pair: CleanPair, *, as_classes: bool) -> Sequence[str]:
        """Each atom that the target copies from the source is one word: itself, or its class."""
        words = self.corpus_segmenter.lines.split(pair.raw.source).words
        atoms = [word for word in words if word.atom_class]
        if not atoms:
            return pair.target_words
        parts = copied_atoms.target_words(pair.raw.target, atoms, self.inputs.target)
        return [
            part
            if isinstance(part, str)
            else class_token(part.atom_class)
            if as_classes
            else part.surface
            for part in parts
        ]

    @cached_property
    def target_sentences(self) -> list[Sequence[str]]:
        with step("Finding the atoms") as progress:
            pairs = progress.track(self.pairs)
            return [self.target_words(pair, as_classes=True) for pair in pairs]

    @property
    def target(self) -> TargetText:
        return self.target_in(WORD)

    def target_in(self, unit: str) -> TargetText:
        if unit not in self._targets:
            self._targets[unit] = TargetText.of(self.target_sentences, self.splitter(unit))
        return self._targets[unit]

    def word_starts(self, granularity: str) -> Ids:
        """The position of each source word's first token, then the end."""
        vocabulary, text = self.sources[granularity]
        is_first = np.array([not key.startswith("+") for key in vocabulary.spellings()])[text.words]
        return np.flatnonzero(np.append(is_first, True)).astype(np.uint32)

    def table_source(self, granularity: str) -> tuple[Vocabulary, Sentences]:
        source = self.sources[granularity]
        return source if self.inputs.source.spaced else with_free_characters(*source)

    @cached_property
    def sources(self) -> dict[str, tuple[Vocabulary, Sentences]]:
        """The training sources in each granularity that is aligned, and as words."""
        granularities = dict.fromkeys(view_names(self.inputs.granularities))
        with step("Segmenting the corpus") as progress:
            sentences = (
                self.corpus_segmenter.segment_line(pair.raw.source, granularities)
                for pair in progress.track(self.pairs)
            )
            return source_texts(sentences, granularities)

    @cached_property
    def dev(self) -> DevSet:
        return self.held_out([pair.raw for pair in self.inputs.dev])

    @cached_property
    def replayed_dev(self) -> DevSet:
        """In the order of their file, each with what the earlier ones would have taught."""
        pairs = sorted((pair.raw for pair in self.inputs.dev), key=lambda pair: pair.line)
        return self.held_out(pairs, learns=True)

    def held_out(self, pairs: Sequence[Pair], *, learns: bool = False) -> DevSet:
        """If it `learns`, each pair is learnt after it is translated, as a correction is."""
        inputs, tuning = self.inputs, self.tuning
        replay = Replay(
            tuning.segmenter, tuning.examples, inputs.source, inputs.target, self._granularities
        )
        sentences, evidence = [], []
        for pair in pairs:
            sentence, found = replay.prepare(pair.source)
            sentences.append(sentence)
            evidence.append(found)
            if learns:
                replay.learn(pair.source, pair.target)
        texts = [p.source[s.start : s.end] for p, s in zip(pairs, sentences, strict=True)]
        tuner = Tuner([pair.target for pair in pairs], inputs.target)
        return DevSet(sentences, tuner, evidence, texts)

    @cached_property
    def examples(self) -> TrainedExamples:
        return TrainedExamples(self.model / EXAMPLES_FOLDER)


class TuningContext(TrainingContext):
    """The corpus without the pairs that are held out for tuning, which stand at its end.

    Tables that knew those pairs would make tuning trust long phrases far too much. The slow steps,
    segmenting and aligning, are still done only once, on the whole corpus.
    """

    def __init__(self, whole: TrainingContext, systems: Sequence[System]) -> None:
        super().__init__(replace(whole.inputs, held_out=[]), whole.workspace, systems)
        self.model = whole.workspace.scratch / _TUNING_FOLDER
        self._whole = whole

    def output(self, part: str) -> str:
        return f"{_TUNING_FOLDER}/{part}"

    def step(self, part: str, inputs: Sequence[str | Given], run: Callable[[Path], object]) -> Step:
        return Step(self.output(part), inputs, run, kept=False)

    @cached_property
    def target_sentences(self) -> list[Sequence[str]]:
        return self._whole.target_sentences[: len(self.pairs)]

    @cached_property
    def sources(self) -> dict[str, tuple[Vocabulary, Sentences]]:
        """Tokens are numbered as they first occur, so those of the held-out pairs come last."""
        sources = {}
        for granularity, (vocabulary, sentences) in self._whole.sources.items():
            kept = sentences.head(len(self.pairs))
            count = int(kept.words.max()) + 1 - RESERVED
            sources[granularity] = Vocabulary(vocabulary.tokens[:count]), kept
        return sources
