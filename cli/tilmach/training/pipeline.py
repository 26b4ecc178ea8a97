"""The steps of training, in order. Each writes one folder, and is skipped if that exists."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from tilmach.console import step
from tilmach.corpus import Pair
from tilmach.training.base_model import DEV_DIGEST, dev_digest
from tilmach.training.dev_set import DevSet
from tilmach.training.inputs import Inputs
from tilmach.training.lexical_fit import LexicalFit
from tilmach.training.training_text import LM_ORDER, TargetText, source_texts
from tilmach.training.tuning import Tuner
from tilmach.training.vote_choice import VoteChoice
from tilmach.training.vote_trials import VoteTrials
from tilmach.training.vote_tuning import VoteTuning
from tilmach.training.word_alignment import align
from tilmach.training.workspace import Workspace
from tilmach_combiner import combiner
from tilmach_combiner.similarity import SemanticSimilarity
from tilmach_common.aligned_corpus import AlignedCorpus, Alignment
from tilmach_common.lexicon import Lexicon
from tilmach_common.manifest import COMBINED, LM, SEQ2SEQ, Manifest
from tilmach_common.storage import read_json, write_json
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence
from tilmach_common.vocabulary import Sentences, Vocabulary
from tilmach_decoder import decoder
from tilmach_decoder.features import DEFAULT_WEIGHTS
from tilmach_decoder.phrase_scoring import TableSettings, train_phrase_table
from tilmach_gateway import memory
from tilmach_gateway.pipeline import VOTING_NBEST_SIZE
from tilmach_segmenter import segmenter
from tilmach_segmenter.training import train_segmenter
from tilmach_seq2seq.settings import GRANULARITY, SEARCH_FOLDER

if TYPE_CHECKING:
    from tilmach.training.neural_steps import NeuralSteps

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
        if inputs.seq2seq or (inputs.base and SEQ2SEQ in inputs.base.manifest.systems):
            self._systems[SEQ2SEQ] = GRANULARITY
        self._vote_tuning: VoteTuning | None = None
        self._target = TargetText.of((pair.target_words for pair in inputs.train), inputs.target)

    def run(self) -> Manifest:
        inputs, model, build = self._inputs, self._model, self._workspace.build
        if inputs.base:
            asked = {LM: inputs.lm, SEQ2SEQ: inputs.seq2seq}
            renewed = {part for part, options in asked.items() if options}
            renewed |= {combiner.MONOLINGUAL_MODEL_FOLDER} if inputs.monolingual else set()
            inputs.base.copy_into(self._workspace, renewed)
        build(model / memory.FOLDER, self._save_memory)
        build(model / segmenter.FOLDER, self._train_segmenter)
        build(model / decoder.LANGUAGE_MODEL_FOLDER, self._train_decoder_lm)
        for system in inputs.granularities:
            build(model / decoder.table_folder(system), partial(self._train_table, system))
            build(model / decoder.settings_folder(system), partial(self._tune_decoder, system))
        if inputs.lm or inputs.seq2seq:
            self._neural.train_networks(self._segmenter)
        if inputs.seq2seq:
            build(model / SEARCH_FOLDER, self._tune_beam_search)
        build(model / combiner.LANGUAGE_MODEL_FOLDER, self._copy_decoder_lm)
        if inputs.monolingual:
            build(model / combiner.MONOLINGUAL_MODEL_FOLDER, self._train_monolingual_lm)
        build(model / combiner.SETTINGS_FOLDER, self._tune_combiner)
        build(model / combiner.LEXICON_FOLDER, self._save_lexicon)
        if SEQ2SEQ in self._systems or (model / LM).exists():
            build(model / combiner.RESCORING_FOLDER, self._tune_rescoring)
        return self._manifest()

    def _manifest(self) -> Manifest:
        inputs = self._inputs
        folders = {system: decoder.settings_folder(system) for system in inputs.granularities}
        if SEQ2SEQ in self._systems:
            folders[SEQ2SEQ] = SEARCH_FOLDER
        rescored = (self._model / combiner.RESCORING_FOLDER).exists()
        folders[COMBINED] = combiner.RESCORING_FOLDER if rescored else combiner.SETTINGS_FOLDER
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
                DEV_DIGEST: dev_digest(inputs.dev),
                "morphology_entries": inputs.base.manifest.training["morphology_entries"]
                if inputs.base
                else len(inputs.morphology or ()),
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
        return self._segmenter.segment_line(line, dict.fromkeys(self._systems.values()))

    def held_out(self, pairs: Sequence[Pair]) -> DevSet:
        tuner = Tuner([pair.target for pair in pairs], self._inputs.target)
        return DevSet([self._segment(pair.source) for pair in pairs], tuner)

    @cached_property
    def _dev(self) -> DevSet:
        return self.held_out([pair.raw for pair in self._inputs.dev])

    def vote_trials(self, sentences: DevSet | None = None) -> VoteTrials:
        """On the dev set, unless other sentences are given."""
        sentences, lms = sentences or self._dev, combiner.load_lms(self._model)
        decode = partial(self._decode, sentences)
        return VoteTrials(sentences, decode, self._systems, lms, self._semantics)

    def _decode(self, sentences: DevSet, system: str, keep_repeats: bool) -> list[NBestList]:
        if system == SEQ2SEQ:
            return self._neural.attention.lists()
        own = decoder.Decoder.load(self._model, system)
        own = own.keeping_repeats() if keep_repeats else own
        return list(sentences.decode(own, self._systems[system], VOTING_NBEST_SIZE))

    def _semantics(self, granularity: str) -> SemanticSimilarity:
        if self._inputs.base:
            return SemanticSimilarity.load(self._model / combiner.LEXICON_FOLDER)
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

    def _save_memory(self, folder: Path) -> None:
        pairs = ((pair.source, pair.target) for pair in self._inputs.memory)
        memory.Memory.of(pairs, self._inputs.source).save(folder)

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
            self._vote_tuning = trials.tuning(choice)
            tuned = self._vote_tuning.tune(progress)
        trials.combiner(choice).with_weights(tuned.weights).settings.save(folder)
        write_json(folder / _DEV_SCORE, tuned.bleu)
        tried = {str(each): bleu for each, bleu in scores.items()}
        write_json(folder / _CHOICE, {"chosen": vars(choice), "cross_validated_bleu": tried})

    def _save_lexicon(self, folder: Path) -> None:
        self._semantics(self._choice().base_granularity).save(folder)

    def _tune_rescoring(self, folder: Path) -> None:
        with step("Tuning the rescoring") as progress:
            tuning = self._vote_tuning or self.vote_trials().tuning(self._choice())
            write_json(folder / _DEV_SCORE, self._neural.tune_rescoring(tuning, folder, progress))

    @cached_property
    def _neural(self) -> "NeuralSteps":
        from tilmach.training.neural_steps import NeuralSteps  # only these need PyTorch

        return NeuralSteps(self._inputs, self._workspace, self._dev)

    def _tune_beam_search(self, folder: Path) -> None:
        write_json(folder / _DEV_SCORE, self._neural.tune_beam_search(folder))


def _save_language_model(text: TargetText, folder: Path) -> None:
    text.language_model().save(folder, text.vocabulary)
