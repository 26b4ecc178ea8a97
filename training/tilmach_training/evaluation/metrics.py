"""sacrebleu's metrics, set up for a target language."""

import multiprocessing
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from tilmach_common.rpc.batches import core_count

# sacrebleu's Japanese tokeniser needs MeCab, and words of these languages have no spaces.
_BY_LETTER = ("bo", "dz", "km", "lo", "my", "th")
_TOKENISERS = {"zh": "zh", "zh-Hant": "zh", **dict.fromkeys(("ja", *_BY_LETTER), "char")}
_WORTH_PROCESSES = 20_000  # characters of reference
_PAIRS_PER_JOB = 16


def bleu_metric(language: str, references: Sequence[str], *, lowercase: bool = False) -> BLEU:
    tokeniser = _TOKENISERS.get(language, "13a")
    return BLEU(lowercase=lowercase, force=True, tokenize=tokeniser, references=[references])


def sentence_chrf(texts: Sequence[str], references: Sequence[str]) -> list[float]:
    metric = CHRF()
    return [metric.sentence_score(t, [r]).score for t, r in zip(texts, references, strict=True)]


def ter_metric(language: str, references: Sequence[str]) -> TER:
    unspaced = language in _TOKENISERS
    return TER(normalized=unspaced, asian_support=unspaced, references=[references])


def ter_scores(
    language: str, systems: Iterable[Sequence[str]], references: Sequence[str]
) -> list[float]:
    """Each system's corpus TER. It is slow, so each distinct pair is scored once, on any core."""
    if language in _BY_LETTER:  # sacrebleu's TER parts only Chinese and Japanese
        systems, references = (
            (list(map(" ".join, t)) for t in systems),
            [*map(" ".join, references)],
        )
    corpora = [list(zip(texts, references, strict=True)) for texts in systems]
    pairs = list(dict.fromkeys(pair for corpus in corpora for pair in corpus))
    count = partial(_count_edits, ter_metric(language, [""]))
    if sum(len(reference) for _, reference in pairs) < _WORTH_PROCESSES:
        counts = dict(zip(pairs, map(count, pairs), strict=True))
    else:
        with ProcessPoolExecutor(core_count(), multiprocessing.get_context("spawn")) as pool:
            counts = dict(zip(pairs, pool.map(count, pairs, chunksize=_PAIRS_PER_JOB), strict=True))
    totals = (map(sum, zip(*map(counts.__getitem__, corpus), strict=True)) for corpus in corpora)
    return [100 * (edits / length if length else min(edits, 1)) for edits, length in totals]


def _count_edits(metric: TER, pair: tuple[str, str]) -> tuple[float, float]:
    result = metric.sentence_score(pair[0], [pair[1]])
    return result.num_edits, result.ref_length
