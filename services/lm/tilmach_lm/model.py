"""A trained language model: it scores sentences, predicts words and reads running text."""

import copy
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from tilmach_common.model.vocabulary import RESERVED, SENTENCE_END, Vocabulary
from tilmach_common.neural.device import default_device, explaining_lack_of_memory
from tilmach_common.neural.prefix_tree import PrefixTree
from tilmach_common.text.languages import get_language
from tilmach_lm.body import State
from tilmach_lm.network import Network
from tilmach_lm.settings import LmSettings

VOCABULARY, WEIGHTS = "vocabulary.json", "weights.safetensors"
PREDICTION_CONTEXT = 256  # tokens
BATCH_TOKENS = 1 << (18 if torch.cuda.is_available() else 14)

_WINDOW = 1024  # tokens of running text at once
_CORPUS_UNKNOWN = "<unk>"  # research corpora spell their unknown word so, and no one types it
_LAST_LETTER = "\U0010ffff"

Ids = Sequence[int]


class Question(NamedTuple):
    """A request for the likeliest next words."""

    context: Ids  # with its start mark
    partial_word: str
    top_k: int


class Answer(NamedTuple):
    """The likeliest next words."""

    words: list[tuple[str, float]]
    end_probability: float


class NeuralLm:
    """A trained language model, which scores sentences and predicts words."""

    def __init__(self, settings: LmSettings, vocabulary: Vocabulary, network: Network) -> None:
        self.settings, self.vocabulary = settings, vocabulary
        self.device = default_device()
        self.network = network.to(self.device).eval().requires_grad_(False)
        self.scorer = self.network
        if self.device.type == "cuda":
            self.scorer = copy.deepcopy(self.network).half()
        self._sorted_words = sorted(set(vocabulary.tokens) - {_CORPUS_UNKNOWN})
        self._sorted_ids = self._tensor(vocabulary.ids(self._sorted_words).tolist())

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, vocabulary = LmSettings.load(folder), Vocabulary.load(folder / VOCABULARY)
        network = Network(settings.shape, len(vocabulary))
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
        with explaining_lack_of_memory("load the language model"):
            return cls(settings, vocabulary, network)

    def encode(self, tokens: Sequence[str]) -> list[int]:
        number, tokeniser = self.vocabulary.id, self.settings.tokeniser
        if not tokeniser.ignores_case:
            return list(map(number, tokens))
        fold = get_language(tokeniser.language).fold
        return [number(token) or number(fold(token)) for token in tokens]

    def encode_context(self, prefix: str) -> list[int]:
        """Earlier lines count only for a model of running text."""
        *earlier, last = prefix.split("\n")
        split = self.settings.tokeniser.split
        ids = [SENTENCE_END]
        for line in earlier[-PREDICTION_CONTEXT:] if self.settings.running_text else ():
            if tokens := split(line):
                ids += (*self.encode(tokens), SENTENCE_END)
        tokens = split(last)
        if tokens and last[-1].isspace() and self.vocabulary.id(" ") >= RESERVED:
            tokens.append(" ")  # a model of characters has just been given one
        return (ids + self.encode(tokens))[-PREDICTION_CONTEXT:]

    def score(self, sentences: Sequence[Ids]) -> list[float]:
        """ln p of each sentence with its end."""
        return self.score_beginnings([(*ids, SENTENCE_END) for ids in sentences])

    @torch.inference_mode()
    def score_beginnings(self, sentences: Sequence[Ids]) -> list[float]:
        """ln p that a sentence begins so. None may be empty."""
        tree = PrefixTree.of([(SENTENCE_END, *ids) for ids in sentences], self.device)
        return tree.totals(self.scorer.score_tree(tree))

    @torch.inference_mode()
    def read(self, ids: Ids, state: State) -> tuple[float, State]:
        """ln p of tokens that end a line and follow a line's end, and the state after them."""
        stream, total = self._tensor([SENTENCE_END, *ids]), 0.0
        for start in range(0, len(ids), _WINDOW):
            window = stream[start : start + _WINDOW + 1]
            outputs, state = self.network(window[:-1, None], state)
            total += self.network.log_probabilities(outputs[:, 0], window[1:]).double().sum().item()
        return total, state

    @torch.inference_mode()
    def predict(self, questions: Sequence[Question]) -> list[Answer]:
        inputs = nn.utils.rnn.pad_sequence([self._tensor(each.context) for each in questions])
        outputs, _ = self.network(inputs, [])
        last = outputs[[len(each.context) - 1 for each in questions], range(len(questions))]
        return list(map(self._answer, questions, self.network.logits(last).log_softmax(dim=1)))

    def _answer(self, question: Question, log_probabilities: Tensor) -> Answer:
        partial, words = question.partial_word, self._sorted_words
        first, end = bisect_left(words, partial), bisect_left(words, partial + _LAST_LETTER)
        scores = log_probabilities[self._sorted_ids[first:end]]
        best = (scores.softmax(dim=0) if partial else scores.exp()).topk(
            min(question.top_k, end - first)
        )
        found = [words[first + index] for index in best.indices.tolist()]
        ends = 0.0 if partial else log_probabilities[SENTENCE_END].exp().item()
        return Answer(list(zip(found, best.values.tolist(), strict=True)), ends)

    def _tensor(self, ids: Ids) -> Tensor:
        return torch.tensor(ids, dtype=torch.int64, device=self.device)
