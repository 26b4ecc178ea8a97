"""Adds up a model's cross-entropy over a text that comes in parts."""

import math
from collections.abc import Sequence

from tilmach_common.limits import MAX_SENTENCE_TOKENS
from tilmach_common.model.vocabulary import SENTENCE_END, UNKNOWN
from tilmach_common.neural.work_queue import run_in_parts
from tilmach_common.v1.lm_pb2 import EvaluateResponse
from tilmach_lm.body import State
from tilmach_lm.model import BATCH_TOKENS, NeuralLm


class PerplexityMeter:
    """Every token, and the end of every line that is not blank, is scored once."""

    def __init__(self, model: NeuralLm) -> None:
        self._model = model
        self._state: State = []
        self._log_probability = 0.0
        self._tokens = self._unknown = 0

    def add(self, lines: Sequence[str]) -> EvaluateResponse:
        """Returns the totals so far."""
        model = self._model
        sentences = [model.encode(t) for t in map(model.settings.tokeniser.split, lines) if t]
        if model.settings.running_text:
            stream = [token for ids in sentences for token in (*ids, SENTENCE_END)]
            score, self._state = model.read(stream, self._state)
        else:
            short = [ids for ids in sentences if len(ids) <= MAX_SENTENCE_TOKENS]
            score = sum(run_in_parts(model.score, short, len, BATCH_TOKENS)) + sum(
                model.read([*ids, SENTENCE_END], [])[0]
                for ids in sentences
                if len(ids) > MAX_SENTENCE_TOKENS
            )
        self._log_probability += score
        self._tokens += sum(len(ids) + 1 for ids in sentences)
        self._unknown += sum(ids.count(UNKNOWN) for ids in sentences)
        cross_entropy = abs(self._log_probability) / max(1, self._tokens)
        return EvaluateResponse(
            tokens=self._tokens,
            unknown_tokens=self._unknown,
            cross_entropy=cross_entropy,
            perplexity=math.exp(cross_entropy),
        )

    def add_parts(self, parts: Sequence[Sequence[str]]) -> list[EvaluateResponse]:
        return list(map(self.add, parts))
