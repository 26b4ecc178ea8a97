"""A pretrained translation network, run by CTranslate2."""

from collections.abc import Sequence
from itertools import islice, zip_longest
from pathlib import Path
from statistics import fmean
from typing import Any

import ctranslate2

from tilmach_common.rpc.batches import core_count
from tilmach_pretrained.settings import SearchSettings
from tilmach_pretrained.subwords import Subwords
from tilmach_pretrained.voter import Output, Query

WEIGHTS = "weights"  # within the network's folder

_LENGTH_RATIO, _SPARE_TOKENS = 3, 20  # a translation that reaches this length is in a loop
_BATCH_TOKENS = 1_024
_MARGIN = 5.0  # nats; what is further below the best may be about something else


class Network:
    """Translates and scores plain text. Several threads may call it at once."""

    def __init__(self, folder: Path, search: SearchSettings) -> None:
        self.subwords, self.search = Subwords.load(folder), search
        self.can_spell = self.subwords.can_spell
        has_gpu = ctranslate2.get_cuda_device_count() > 0
        self.translator = ctranslate2.Translator(
            str(folder / WEIGHTS),
            device="cuda" if has_gpu else "cpu",
            compute_type="auto" if has_gpu else "int8",
            inter_threads=1 if has_gpu else core_count(),
            intra_threads=1,
        )

    def generate(self, queries: Sequence[Query]) -> list[list[Output]]:
        """Such networks were trained on single sentences, and drop those that follow."""
        found = iter(self.translate([part for query in queries for part in query.sentences]))
        return [_joined(list(islice(found, len(query.sentences)))) for query in queries]

    def translate(self, sentences: Sequence[str]) -> list[list[Output]]:
        """Each sentence's translations, the best first. There may be none."""
        sources = list(map(self.subwords.source, sentences))
        results = self.search_beams(sources)
        lists = []
        for source, result in zip(sources, results, strict=True):
            # Each is scored by its mean, so that a short one has no advantage.
            length = fmean(map(len, result.hypotheses)) + 1
            outputs = [
                Output(self.subwords.text(tokens), score * length / (len(tokens) + 1))
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
                if len(tokens) < _longest(source)
            ]
            outputs.sort(key=lambda output: -output.score)
            lists.append([each for each in outputs if each.score > outputs[0].score - _MARGIN])
        return lists

    def search_beams(self, sources: Sequence[list[str]]) -> list[Any]:
        """CTranslate2's own results."""
        results: list[Any] = self.translator.translate_batch(
            sources,
            [self.subwords.start] * len(sources) if self.subwords.start else None,
            beam_size=self.search.beam_width,
            num_hypotheses=self.search.beam_width,
            # With a penalty, it would stop once enough had ended, even if the best had not.
            length_penalty=0,
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=0,
            max_decoding_length=max(map(_longest, sources), default=1),
            disable_unk=True,
            return_scores=True,
        )
        return results

    def score(self, source: str, translations: Sequence[str]) -> list[float]:
        """ln p of each."""
        results = self.translator.score_batch(
            [self.subwords.source(source)] * len(translations),
            list(map(self.subwords.target, translations)),
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=0,
        )
        return [sum(result.log_probs[len(self.subwords.start) :]) for result in results]


def _longest(source: Sequence[str]) -> int:
    return _LENGTH_RATIO * len(source) + _SPARE_TOKENS


def _joined(sentences: Sequence[Sequence[Output]]) -> list[Output]:
    """Puts the best of each together, then the second best of each, and so on."""
    if not all(sentences):
        return []
    rows = (
        [output or own[0] for output, own in zip(row, sentences, strict=True)]
        for row in zip_longest(*sentences)
    )
    return [Output(" ".join(o.text for o in row), sum(o.score for o in row)) for row in rows]
