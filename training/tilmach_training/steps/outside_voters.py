"""The steps of a pretrained network and of a chat server."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tilmach_common.console import StepProgress, say, step
from tilmach_common.errors import UnavailableError, UnsupportedError
from tilmach_common.evidence.near_matches import NearMatcher, example_pairs
from tilmach_common.model.memory import sentence_key
from tilmach_common.model.rescoring import Scores
from tilmach_common.model.storage import write_json
from tilmach_common.model.system import System
from tilmach_common.rpc.batches import core_count, workers
from tilmach_common.rpc.nbest import all_texts
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_formats.corpus import Corpus
from tilmach_pretrained import settings
from tilmach_pretrained.service import BATCH_SENTENCES, CHAT_CALLS
from tilmach_pretrained.voter import Generator, OutsideVoter, Query
from tilmach_training.corpus.memory_entries import memory_entries
from tilmach_training.steps.context import DEV_SCORE, TrainingContext
from tilmach_training.steps.step import Given, Step
from tilmach_training.tuning.dev_set import DevSet

if TYPE_CHECKING:
    from tilmach_pretrained.network import Network

_CHAT_TRIES = 3


class _OutsideVoter(ABC):
    """Has nothing to tune, but its lists are needed to tune the vote."""

    def __init__(self, context: TrainingContext, system: System) -> None:
        self._context, self.system = context, system
        self._lists: dict[DevSet, list[NBestList]] = {}

    def translate(self, sentences: DevSet, *, keep_repeats: bool) -> list[NBestList]:
        if sentences not in self._lists:
            with step(f"Translating with the {self.system.name} system") as progress:
                self._lists[sentences] = lists = self._translate(sentences, progress)
                progress.result = f"dev BLEU {sentences.tuner.bleu(lists):.2f}"
        return self._lists[sentences]

    @abstractmethod
    def _translate(self, sentences: DevSet, progress: StepProgress) -> list[NBestList]: ...

    def _voter(self, generator: Generator) -> OutsideVoter:
        inputs, examples = self._context.inputs, self._context.tuning.examples
        return OutsideVoter(self.system.name, generator, (inputs.source, inputs.target), examples)

    def _parts_to_judge_with(self) -> list[str | Given]:
        has_dev = bool(self._context.inputs.dev)
        return [Given.CORPUS, *self._context.tuning.segmenter_parts] if has_dev else []

    def _save_score(self, folder: Path) -> None:
        if self._context.inputs.dev:
            dev = self._context.dev
            write_json(folder / DEV_SCORE, dev.tuner.bleu(self.translate(dev, keep_repeats=False)))


class PretrainedVoter(_OutsideVoter):
    """Fetches the network, fine-tunes it if that is asked for, and converts it."""

    settings_folder = settings.SEARCH_FOLDER

    def __init__(self, context: TrainingContext, system: System) -> None:
        super().__init__(context, system)
        inputs = context.inputs
        if inputs.pretrained:  # now, so that a wrong name does not waste a long run
            from tilmach_pretrained.importing import load_subwords

            self._subwords = load_subwords(inputs.pretrained, inputs.source.tag, inputs.target.tag)

    def steps(self) -> list[Step]:
        judged_with = [settings.NETWORK_FOLDER, *self._parts_to_judge_with()]
        return [
            Step(settings.NETWORK_FOLDER, [Given.CORPUS, Given.PRETRAINED_OPTIONS], self._import),
            Step(settings.SEARCH_FOLDER, judged_with, self._save_search),
        ]

    def parts_to_translate_with(self) -> list[str]:
        return [*self._context.tuning.segmenter_parts, settings.NETWORK_FOLDER]

    def score(
        self, sentences: DevSet, lists: Sequence[NBestList], progress: StepProgress
    ) -> list[Scores]:
        network, target = self._network, self._context.inputs.target
        scores = workers().map(
            network.score, sentences.texts, (all_texts(n, target) for n in lists)
        )
        return [each for _, each in zip(progress.track(lists), scores, strict=True)]

    @cached_property
    def _network(self) -> "Network":
        from tilmach_pretrained.network import Network

        return Network(self._context.model / settings.NETWORK_FOLDER, settings.SearchSettings())

    def _import(self, folder: Path) -> None:
        from tilmach_pretrained import fine_tuning, importing
        from tilmach_training.steps.neural_run import shown_run

        inputs = self._context.inputs
        assert inputs.pretrained  # or else the network is copied from the base model
        with step(f"Loading {inputs.pretrained.name}"):
            network = importing.load_network(inputs.pretrained.name)
        if minutes := inputs.pretrained.minutes:
            train, dev = (
                [(p.raw.source, p.raw.target) for p in s] for s in (inputs.train, inputs.dev)
            )
            checkpoint = self._context.workspace.scratch / "pretrained.safetensors"
            with shown_run("pretrained model", minutes, fine_tuning.MOST_EPOCHS, checkpoint) as run:
                fine_tuning.fine_tune(network, self._subwords, train, dev, run)
        with step("Converting it for CTranslate2"):
            importing.convert(network, self._subwords, folder)

    def _save_search(self, folder: Path) -> None:
        settings.SearchSettings().save(folder)
        self._save_score(folder)

    def _translate(self, sentences: DevSet, progress: StepProgress) -> list[NBestList]:
        voter, inputs = self._voter(self._network), sentences.inputs(self.system.reads)
        width = self._network.search.beam_width
        batches = [inputs[i : i + BATCH_SENTENCES] for i in range(0, len(inputs), BATCH_SENTENCES)]
        with ThreadPoolExecutor(core_count()) as threads:
            parts = threads.map(lambda batch: voter.translate(batch, width), batches)
            done = zip(progress.track(batches), parts, strict=True)
            return [nbest for _, part in done for nbest in part]


class ChatVoter(_OutsideVoter):
    """Only the server's address and the model's name are stored."""

    settings_folder = settings.CHAT_FOLDER

    def __init__(self, context: TrainingContext, system: System) -> None:
        super().__init__(context, system)
        from tilmach_pretrained.chat import Chat, allowed

        inputs = context.inputs
        if inputs.chat:
            self._settings = inputs.chat
        else:
            assert inputs.base
            self._settings = allowed(
                settings.ChatSettings.load(inputs.base.path / settings.CHAT_FOLDER)
            )
        self._chat: Chat = Chat(self._settings, inputs.source.tag, inputs.target.tag)
        self._chat.generate(
            [Query(["1"])]
        )  # now, so that a wrong address does not waste a long run

    def steps(self) -> list[Step]:
        return [
            Step(
                settings.CHAT_FOLDER, [Given.CHAT_OPTIONS, *self._parts_to_judge_with()], self._save
            )
        ]

    def parts_to_translate_with(self) -> list[str]:
        return list(self._context.tuning.segmenter_parts)

    def score(
        self, sentences: DevSet, lists: Sequence[NBestList], progress: StepProgress
    ) -> list[Scores]:
        raise UnsupportedError("a chat server cannot score given translations")

    def _save(self, folder: Path) -> None:
        self._settings.save(folder)
        self._save_score(folder)

    def _translate(self, sentences: DevSet, progress: StepProgress) -> list[NBestList]:
        voter, source = self._voter(self._chat), self._context.inputs.source
        known = Corpus("", [pair.raw for pair in self._context.tuning.pairs])
        memory = NearMatcher(enumerate(memory_entries([known], source)))

        def translate(sentence: SourceSentence) -> NBestList:
            sentence.examples.extend(
                example_pairs(sentence_key(sentence.text, source), None, memory)
            )
            for _ in range(_CHAT_TRIES - 1):
                try:
                    return voter.translate([sentence], 1)[0]
                except UnavailableError:
                    continue
            return voter.translate([sentence], 1)[0]

        inputs = sentences.inputs(self.system.reads)
        with ThreadPoolExecutor(CHAT_CALLS) as threads:
            done = zip(progress.track(inputs), threads.map(translate, inputs), strict=True)
            lists = [nbest for _, nbest in done]
        if failed := sum(not nbest.hypotheses for nbest in lists):
            say(f"  {failed:,} of the chat server's {len(lists):,} replies held no translation")
        return lists
