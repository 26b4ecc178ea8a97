"""Scores each system, and tests whether it really differs from the vote."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.significance import PairedTest, Result

from tilmach_common.model.manifest import COMBINED
from tilmach_common.text.languages import get_language
from tilmach_training.evaluation.metrics import bleu_metric, ter_metric, ter_scores
from tilmach_training.evaluation.outputs import Outputs


@dataclass(frozen=True)
class Scores:
    """One system's scores on a test set."""

    bleu: float
    chrf: float
    length_ratio: float
    ter: float | None
    word_bleu: float | None  # over a segmenter's words, if BLEU is over characters
    bleu_margin: float  # half the width of BLEU's 95% confidence interval
    p_value: float | None  # of the difference from the vote's BLEU, by paired bootstrap


@dataclass(frozen=True)
class Evaluation:
    """Every system's scores, with the metrics' signatures."""

    sentences: int
    systems: dict[str, Scores]  # the vote last
    signatures: dict[str, str]

    def table(self) -> list[list[str]]:
        """A header, then a row for each system. A column with nothing in it is left out."""
        columns = {
            "system": list(self.systems),
            "BLEU": self._column("bleu", ".2f"),
            "chrF": self._column("chrf", ".2f"),
            "length": self._column("length_ratio", ".3f"),
            "TER": self._column("ter", ".2f"),
            "word BLEU": self._column("word_bleu", ".2f"),
            "BLEU ±": self._column("bleu_margin", ".2f"),
            "p": self._column("p_value", ".3f"),
        }
        filled = ([title, *cells] for title, cells in columns.items() if any(cells))
        return [list(row) for row in zip(*filled, strict=True)]

    def _column(self, field: str, style: str) -> list[str]:
        values = (getattr(scores, field) for scores in self.systems.values())
        return ["" if value is None else format(value, style) for value in values]


def score(outputs: Outputs, references: Sequence[str], language: str, ter: bool) -> Evaluation:
    bleu, chrf = bleu_metric(language, references), CHRF(references=[references])
    signatures = {"bleu": str(bleu.get_signature()), "chrf": str(chrf.get_signature())}
    ters: dict[str, float] = {}
    if ter:
        ters = dict(zip(outputs, ter_scores(language, outputs.values(), references), strict=True))
        signatures["ter"] = str(ter_metric(language, references).get_signature())
    word_bleus: dict[str, float] = {}
    if not get_language(language).spaced:
        metric = BLEU(tokenize="none", references=[_in_words(references, language)], force=True)
        for name, texts in outputs.items():
            word_bleus[name] = metric.corpus_score(_in_words(texts, language), None).score
        signatures["word_bleu"] = f"{metric.get_signature()}|words:rjieba"
    tests, signatures["bootstrap"] = _paired_bootstrap(outputs, bleu)
    systems = {
        name: Scores(
            bleu=tests[name].score,
            chrf=chrf.corpus_score(texts, None).score,
            length_ratio=bleu.corpus_score(texts, None).ratio,
            ter=ters.get(name),
            word_bleu=word_bleus.get(name),
            bleu_margin=float(tests[name].ci or 0),
            p_value=None if name == COMBINED else _p_value(tests[name], tests[COMBINED]),
        )
        for name, texts in outputs.items()
    }
    return Evaluation(len(references), systems, signatures)


def _in_words(texts: Sequence[str], language: str) -> list[str]:
    return [" ".join(get_language(language).target_words(text)) for text in texts]


def _paired_bootstrap(outputs: Outputs, bleu: BLEU) -> tuple[dict[str, Result], str]:
    systems = {COMBINED: outputs[COMBINED]} | outputs  # the first is the baseline
    test = PairedTest(list(systems.items()), {"BLEU": bleu}, references=None, test_type="bs")
    signatures, columns = test()
    results = (each for each in columns["BLEU"] if isinstance(each, Result))
    return dict(zip(systems, results, strict=True)), str(signatures["BLEU"])


def _p_value(system: Result, vote: Result) -> float | None:
    # sacrebleu counts only larger differences, so it finds no difference at all significant.
    return 1.0 if system.score == vote.score else system.p_value
