"""The steps of training that need PyTorch. Each that tunes returns its dev BLEU."""

from functools import cached_property, partial
from itertools import starmap
from pathlib import Path

from tilmach.console import Step, step
from tilmach.training.attention_model import AttentionOnDev, train_network
from tilmach.training.dev_set import DevSet
from tilmach.training.inputs import Inputs
from tilmach.training.neural_lm import build_target_lm
from tilmach.training.rescoring_tuning import NBEST_SIZE, tune_rescoring
from tilmach.training.vote_tuning import VoteTuning
from tilmach.training.workspace import Workspace
from tilmach_combiner.rescoring import RescoringSettings
from tilmach_common.manifest import LM, SEQ2SEQ
from tilmach_common.nbest import all_words
from tilmach_lm.model import NeuralLm
from tilmach_segmenter.segmenter import Segmenter
from tilmach_seq2seq.settings import NETWORK_FOLDER


class NeuralSteps:
    def __init__(self, inputs: Inputs, workspace: Workspace, dev: DevSet) -> None:
        self._inputs, self._workspace, self._dev = inputs, workspace, dev
        self._model = workspace.model

    @cached_property
    def attention(self) -> AttentionOnDev:
        return AttentionOnDev(self._model, self._dev)

    def train_networks(self, segmenter: Segmenter) -> None:
        inputs, workspace = self._inputs, self._workspace
        if inputs.lm:
            build_target_lm(workspace, inputs, inputs.lm)
        if inputs.seq2seq:
            train = partial(train_network, workspace, inputs, inputs.seq2seq, segmenter)
            workspace.build(self._model / NETWORK_FOLDER, train)

    def tune_beam_search(self, folder: Path) -> float:
        with step("Tuning the beam search") as progress:
            search, bleu = self.attention.tune()
            progress.result = (
                f"dev BLEU {bleu:.2f}, width {search.beam_width}, alpha {search.alpha}"
            )
        search.save(folder)
        return bleu

    def tune_rescoring(self, vote: VoteTuning, folder: Path, progress: Step) -> float:
        # On the sentences that it was tuned on, the vote's best is lucky and any change loses.
        lists, scores = vote.held_out_lists(NBEST_SIZE), {}
        if (self._model / LM).exists():
            lm = NeuralLm.load(self._model / LM)
            texts = map(all_words, progress.track(lists))
            scores[LM] = [lm.score(list(map(lm.encode, own))) for own in texts]
        if (self._model / SEQ2SEQ).exists():
            scores[SEQ2SEQ] = list(starmap(self.attention.score, enumerate(progress.track(lists))))
        results = tune_rescoring(lists, scores, self._dev.tuner)
        progress.result = f"dev BLEU {results[-1].bleu:.2f}"
        RescoringSettings(NBEST_SIZE, [each.weights for each in results]).save(folder)
        return results[-1].bleu
