"""The steps of training, in order. Each writes one folder, and is skipped if that exists."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from tilmach.console import step
from tilmach.corpus import Pair
from tilmach.training.dev_set import DevSet
from tilmach.training.inputs import Inputs
from tilmach.training.lexical_fit import LexicalFit
from tilmach.training.training_text import LM_ORDER, TargetText, source_texts
from tilmach.training.tuning import Tuner
from tilmach.training.vote_choice import VoteChoice
from tilmach.training.vote_trials import VoteTrials
from tilmach.training.word_alignment import align
from tilmach.training.workspace import Workspace
from tilmach_combiner import combiner
from tilmach_combiner.similarity import SemanticSimilarity
from tilmach_common.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.lexicon import Lexicon
from tilmach_common.manifest import COMBINED, Manifest
from tilmach_common.storage import read_json, write_json
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence
from tilmach_common.vocabulary import Sentences, Vocabulary
from tilmach_decoder import decoder
from tilmach_decoder.features import DEFAULT_WEIGHTS
from tilmach_decoder.phrase_scoring import TableSettings, train_phrase_table
from tilmach_segmenter import segmenter
from tilmach_segmenter.training import train_segmenter

# Longer jumps than Moses's 6 let a final verb reach the middle of the sentence. At this pop limit
# our search already scores better than Moses2 does at its default of 1000.
SEARCH = {"distortion_limit": 10, "pop_limit": 400, "stack_size": 200, "table_limit": 20}
_DEV_SCORE = "dev_bleu.json"
_CHOICE = "choice.json"


def train_model(inputs: Inputs, out: Path) -> None:
    with Workspace.open(out, inputs.fingerprint()) as workspace:
        workspace.publish(Training(inputs, workspace).run())


class Training:
    def __init__(self, inputs: Inputs, workspace: Workspace) -> None:
        self._inputs = inputs
        self._workspace = workspace
        self._model = workspace.model
        self._systems = {granularity: granularity for granularity in inputs.granularities}
        self._target = TargetText.of((pair.target_words for pair in inputs.train), inputs.target)

    def run(self) -> Manifest:
        model, build = self._model, self._workspace.build
        build(model / segmenter.FOLDER, self._train_segmenter)
        build(model / decoder.LANGUAGE_MODEL_FOLDER, self._train_decoder_lm)
        for system in self._systems:
            build(model / decoder.table_folder(system), partial(self._train_table, system))
            build(model / decoder.settings_folder(system), partial(self._tune_decoder, system))
        build(model / combiner.LANGUAGE_MODEL_FOLDER, self._copy_decoder_lm)
        if self._inputs.monolingual:
            build(model / combiner.MONOLINGUAL_MODEL_FOLDER, self._train_monolingual_lm)
        build(model / combiner.SETTINGS_FOLDER, self._tune_combiner)
        build(model / combiner.LEXICON_FOLDER, self._save_lexicon)
        return self._manifest()

    def _manifest(self) -> Manifest:
        inputs = self._inputs
        folders = {system: decoder.settings_folder(system) for system in self._systems}
        folders[COMBINED] = combiner.SETTINGS_FOLDER
        scores = {
            name: read_json(self._model / place / _DEV_SCORE) for name, place in folders.items()
        }
        choice = self._choice()
        return Manifest(
            inputs.source.tag,
            inputs.target.tag,
            dict(sorted(self._systems.items(), key=lambda item: -scores[item[0]])),
            choice.base_granularity,
            choice.keep_repeats,
            training={
                "training_pairs": len(inputs.train),
                "dev_pairs": len(inputs.dev),
                "morphology_entries": len(inputs.morphology or ()),
                "monolingual_sentences": len(inputs.monolingual),
                "lm_order": LM_ORDER,
                "phrase_table": vars(TableSettings()),
                "dev_bleu": scores,
            },
        )

    def _choice(self) -> VoteChoice:
        return VoteChoice(**read_json(self._model / combiner.SETTINGS_FOLDER / _CHOICE)["chosen"])

    @cached_property
    def _segmenter(self) -> segmenter.Segmenter:
        return segmenter.Segmenter(self._model / segmenter.FOLDER, self._inputs.source)

    @cached_property
    def _sources(self) -> dict[str, tuple[Vocabulary, Sentences]]:
        """The training sources in each granularity."""
        with step("Segmenting the corpus") as progress:
            lines = (pair.raw.source for pair in progress.track(self._inputs.train))
            return source_texts(map(self._segment, lines), self._inputs.granularities)

    def _segment(self, line: str) -> SegmentedSentence:
        return self._segmenter.segment_line(line, self._inputs.granularities)

    def held_out(self, pairs: Sequence[Pair]) -> DevSet:
        tuner = Tuner([pair.target for pair in pairs], self._inputs.target)
        return DevSet([self._segment(pair.source) for pair in pairs], tuner)

    @cached_property
    def _dev(self) -> DevSet:
        return self.held_out([pair.raw for pair in self._inputs.dev])

    def vote_trials(self, sentences: DevSet | None = None) -> VoteTrials:
        """On the dev set, unless other sentences are given."""
        decoders = [decoder.Decoder.load(self._model, system) for system in self._systems]
        lms = combiner.load_lms(self._model)
        return VoteTrials(sentences or self._dev, decoders, self._systems, lms, self._semantics)

    def _semantics(self, granularity: str) -> SemanticSimilarity:
        vocabulary, corpus = self._aligned(granularity)
        return SemanticSimilarity(vocabulary, Lexicon.estimate(corpus))

    def _aligned(self, granularity: str) -> tuple[Vocabulary, AlignedCorpus]:
        vocabulary, source = self._sources[granularity]

        target = self._target

        def write(folder: Path) -> None:
            # The aligner samples at random, so two runs differ even where words are tokens.
            with step(f"Aligning by {granularity}") as progress:
                target.to_tokens(source, align(source, target.words)).save(folder / "words")
                progress.report(1, 2)
                align(source, target.tokens).save(folder / "tokens")

        folder = self._workspace.scratch / f"alignment-{granularity}"
        self._workspace.build(folder, write)
        alignments = [Alignment.load(folder / name) for name in ("tokens", "words")]
        return vocabulary, AlignedCorpus(source, target.tokens, alignments)

    def _train_segmenter(self, folder: Path) -> None:
        inputs = self._inputs
        with step("Training the segmenter"):
            sentences = [list(map(sys.intern, pair.key.split())) for pair in inputs.train]
            judge = LexicalFit(sentences, self._target.tokens)
            train_segmenter(sentences, inputs.morphology, judge, inputs.source, folder)

    def _train_decoder_lm(self, folder: Path) -> None:
        with step("Estimating the language model"):
            _save_language_model(self._target, folder)

    def _train_table(self, system: str, folder: Path) -> None:
        vocabulary, corpus = self._aligned(self._systems[system])
        with step(f"Scoring {system} phrases") as progress:
            table = train_phrase_table(corpus, TableSettings())
            decoder.save_table(folder, table, vocabulary)
            progress.result = f"{len(table.scores):,} pairs"

    def _tune_decoder(self, system: str, folder: Path) -> None:
        untuned = decoder.Decoder.load(
            self._model, system, decoder.DecoderSettings(DEFAULT_WEIGHTS, SEARCH)
        )
        with step(f"Tuning the {system} system") as progress:
            tuned = self._dev.tune_decoder(untuned, self._systems[system], progress)
        replace(untuned.settings, weights=tuned.weights).save(folder)
        write_json(folder / _DEV_SCORE, tuned.bleu)

    def _copy_decoder_lm(self, folder: Path) -> None:
        shutil.copytree(self._model / decoder.LANGUAGE_MODEL_FOLDER, folder, dirs_exist_ok=True)

    def _train_monolingual_lm(self, folder: Path) -> None:
        with step("Estimating the larger language model"):
            targets = [pair.target_words for pair in self._inputs.train]
            text = TargetText.of(targets + self._inputs.monolingual, self._inputs.target)
            _save_language_model(text, folder)

    def _tune_combiner(self, folder: Path) -> None:
        trials = self.vote_trials()
        with step("Choosing how to vote") as progress:
            choice, scores = trials.choose(self._inputs.vote, progress)
            progress.result = str(choice)
        with step("Tuning the vote") as progress:
            tuned = trials.tuning(choice).tune(progress)
        trials.combiner(choice).with_weights(tuned.weights).settings.save(folder)
        write_json(folder / _DEV_SCORE, tuned.bleu)
        tried = {str(each): bleu for each, bleu in scores.items()}
        write_json(folder / _CHOICE, {"chosen": vars(choice), "cross_validated_bleu": tried})

    def _save_lexicon(self, folder: Path) -> None:
        self._semantics(self._choice().base_granularity).save(folder)


def _save_language_model(text: TargetText, folder: Path) -> None:
    text.language_model().save(folder, text.vocabulary)
