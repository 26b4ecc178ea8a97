"""Writes an evaluation as one HTML page that needs nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import jinja2

from tilmach_common.model.manifest import COMBINED
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_formats.corpus import Corpus
from tilmach_formats.pairs import Pair
from tilmach_training.evaluation.attention_findings import Findings
from tilmach_training.evaluation.metrics import bleu_metric, sentence_chrf
from tilmach_training.evaluation.outputs import Outputs
from tilmach_training.evaluation.scores import Evaluation

_LENGTH_BANDS = 5
_EXAMPLES = 10
_SIGNIFICANT_BELOW = 0.05  # the p-value


@dataclass(frozen=True)
class LengthBand:
    """Each system's BLEU on the sentences of one range of lengths."""

    shortest: int  # in source words
    longest: int
    sentences: int
    bleu: dict[str, float]


@dataclass(frozen=True)
class Example:
    """A test sentence with every system's translation."""

    pair: Pair
    outputs: dict[str, str]
    gain: float  # the vote's chrF less the best system's


def render_report(
    evaluation: Evaluation,
    outputs: Outputs,
    corpus: Corpus,
    model: ModelRef,
    findings: Findings | None = None,
) -> str:
    singles = [name for name in outputs if name != COMBINED]
    best = max(singles, key=lambda name: evaluation.systems[name].bleu)
    examples = compare_with_vote(outputs, corpus.pairs, best)
    helped = [each for each in reversed(examples) if each.gain > 0]
    hurt = [each for each in examples if each.gain < 0]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tilmach_training.evaluation", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        evaluation=evaluation,
        corpus=corpus,
        model=model,
        best=best,
        vote=COMBINED,
        bands=length_bands(outputs, corpus.pairs, model.target_language),
        changes={"helped": helped, "hurt": hurt},
        shown=_EXAMPLES,
        level=_SIGNIFICANT_BELOW,
        findings=findings,
    )


def length_bands(outputs: Outputs, pairs: Sequence[Pair], language: str) -> list[LengthBand]:
    """Groups the sentences by length, in bands of about equal size."""
    lengths = [len(pair.source.split()) for pair in pairs]
    ordered = sorted(lengths)
    starts = {ordered[len(ordered) * band // _LENGTH_BANDS] for band in range(_LENGTH_BANDS)}
    bands = []
    for low, high in pairwise((*sorted(starts), ordered[-1] + 1)):
        members = [i for i, length in enumerate(lengths) if low <= length < high]
        metric = bleu_metric(language, [pairs[i].target for i in members])
        bleu = {
            name: metric.corpus_score([texts[i] for i in members], None).score
            for name, texts in outputs.items()
        }
        bands.append(LengthBand(low, high - 1, len(members), bleu))
    return bands


def compare_with_vote(outputs: Outputs, pairs: Sequence[Pair], system: str) -> list[Example]:
    """Every sentence, from the one that the vote hurt most. chrF suits one sentence; BLEU not."""
    references = [pair.target for pair in pairs]
    vote, alone = (sentence_chrf(outputs[name], references) for name in (COMBINED, system))
    examples = [
        Example(pair, {name: lines[i] for name, lines in outputs.items()}, vote[i] - alone[i])
        for i, pair in enumerate(pairs)
    ]
    return sorted(examples, key=lambda example: example.gain)
