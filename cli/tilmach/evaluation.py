"""Scores translations with sacrebleu."""

from collections.abc import Sequence
from dataclasses import dataclass

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from tilmach.client import Translator
from tilmach.corpus import Corpus
from tilmach_common.errors import InvalidInputError, UnavailableError
from tilmach_common.manifest import COMBINED

# sacrebleu's Japanese tokeniser needs MeCab, and words of these languages have no spaces.
_TOKENISERS = {"zh": "zh", "zh-Hant": "zh", "ja": "char", "th": "char"}


def bleu_metric(language: str, references: Sequence[str]) -> BLEU:
    return BLEU(tokenize=_TOKENISERS.get(language, "13a"), references=[references], force=True)


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    length_ratio: float


@dataclass(frozen=True)
class Evaluation:
    sentences: int
    systems: dict[str, Scores]  # the vote last
    signatures: dict[str, str]


def translate_test_set(translator: Translator, corpus: Corpus) -> dict[str, list[str]]:
    """Returns each system's translations, and the vote's."""
    if not corpus.pairs:
        raise InvalidInputError(f"{corpus.name} has no sentences")
    sources = [pair.source for pair in corpus.pairs]
    translations = translator.translate_batch(sources, include_systems=True)
    for pair, translation in zip(corpus.pairs, translations, strict=True):
        if translation.status.code:
            raise InvalidInputError(
                f"{corpus.name}, line {pair.line}: {translation.status.message}"
            )
        if translation.missing_services:
            missing = ", ".join(translation.missing_services)
            raise UnavailableError(f"{missing} did not answer, so the scores would be wrong")
    systems = translator.languages()[0].systems
    outputs = {name: [each.systems[name] for each in translations] for name in systems}
    return outputs | {COMBINED: [each.text for each in translations]}


def score(outputs: dict[str, list[str]], corpus: Corpus, language: str) -> Evaluation:
    references = [pair.target for pair in corpus.pairs]
    bleu, chrf = bleu_metric(language, references), CHRF(references=[references])
    systems = {}
    for name, texts in outputs.items():
        result = bleu.corpus_score(texts, None)
        systems[name] = Scores(result.score, chrf.corpus_score(texts, None).score, result.ratio)
    signatures = {"bleu": str(bleu.get_signature()), "chrf": str(chrf.get_signature())}
    return Evaluation(len(references), systems, signatures)
