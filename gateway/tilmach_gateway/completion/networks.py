"""Has a model's networks judge the choices at the start of a completion."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from tilmach_common.errors import TilmachError, check_status
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.model.system import SEQ2SEQ
from tilmach_common.model.vocabulary import RESERVED, SENTENCE_END, Vocabulary
from tilmach_common.v1.common_pb2 import NBestList, TargetToken
from tilmach_common.v1.decoder_pb2 import ScoreTranslationsRequest, SourceSentence
from tilmach_gateway.backends.fan_out import attempt, run_together
from tilmach_gateway.backends.lm_scorer import LanguageModelScorer
from tilmach_gateway.backends.protocols import Backends, Scorer
from tilmach_gateway.completion.prediction import Choice
from tilmach_gateway.completion.search import Head, Step
from tilmach_gateway.completion.symbols import Symbols
from tilmach_gateway.translate.segment import Segment

_OF_ATTENTION, _OF_LM = 0.45, 0.1  # shares of a choice's log probability
# An attention model's dev BLEU over the best system's, at which it gets no say, and its full say.
_USELESS, _SOUND = 0.4, 0.85
_MOST_STEPS, _SURE = 6, 0.95
_LONGEST_PREFIX = 300  # tokens
_PATIENCE_SECONDS = 0.5  # an offer that comes later is of no use


class Judge(NamedTuple):
    """A network, as it is asked about one segment."""

    service: str
    scorer: Scorer
    request: ScoreTranslationsRequest  # with the segment, and no translations yet
    weight: float


def judges_of(segment: Segment, manifest: Manifest, backends: Backends) -> list[Judge]:
    def request(system: str, source: SourceSentence | None) -> ScoreTranslationsRequest:
        made = ScoreTranslationsRequest(model=manifest.ref, system=system)
        made.sentences.add(source=source)
        return made

    judges = []
    for system in manifest.of_engine(SEQ2SEQ):
        if weight := _OF_ATTENTION * _soundness(system.name, manifest):
            own = request(system.name, segment.decoder_input(system))
            judges.append(Judge(system.service, backends.decoders[system.name], own, weight))
    if backends.lm and manifest.files(LM) and not judges:  # beside one, it adds nothing
        judges.append(Judge(LM, LanguageModelScorer(backends.lm), request(LM, None), _OF_LM))
    return judges


def _soundness(system: str, manifest: Manifest) -> float:
    """From 0 to 1. A network whose training was cut short would make the choices worse."""
    scores = manifest.training.get("dev_bleu", {})
    best = max(scores.get(name, 0) for name in manifest.systems)
    return float(np.interp(scores[system] / best, (_USELESS, _SOUND), (0, 1))) if best else 0.0


async def judged(
    head: Head, typed: Sequence[str], symbols: Symbols, judges: Sequence[Judge]
) -> tuple[Head, list[str]]:
    """The head up to its first choice that they change, and the services that did not answer."""
    open_places = [i for i, step in enumerate(head) if _is_open(step)][:_MOST_STEPS]
    if not (judges and open_places) or len(typed) > _LONGEST_PREFIX:
        return head, []
    beginnings = _beginnings(head, open_places, typed, symbols)
    replies = await run_together(attempt(_ask(judge, beginnings)) for judge in judges)
    missing, scores = [], []
    for judge, reply in zip(judges, replies, strict=True):
        if isinstance(reply, TilmachError):
            missing.append(judge.service)
        else:
            scores.append((judge.weight, iter(reply)))
    head = head.copy()
    for place in open_places if scores else ():
        old = head[place]
        own = [(weight, list(islice(each, len(old.choices)))) for weight, each in scores]
        head[place] = Step(old.cursor, _mixed(old.choices, own))
        if head[place].symbol != old.symbol:
            return head[: place + 1], missing
    return head, missing


def _is_open(step: Step) -> bool:
    return len(step.choices) > 1 and step.choices[0].probability < _SURE


def _beginnings(
    head: Head, places: Sequence[int], typed: Sequence[str], symbols: Symbols
) -> NBestList:
    """The translation up to each choice at each of the places."""
    vocabulary, nbest = Vocabulary(), NBestList()

    def numbers(text: str) -> list[int]:
        return [vocabulary.add(token) - RESERVED for token in symbols.tokens(text)]

    before = [number for text in typed for number in numbers(text)]
    for place, step in enumerate(head[: places[-1] + 1]):
        for _, symbol in step.choices if place in places else ():
            goes_on = symbol != SENTENCE_END
            own = numbers(symbols.text(symbol)) if goes_on else []
            nbest.hypotheses.add(tokens=before + own, unfinished=goes_on)
        if step.symbol != SENTENCE_END:
            before += numbers(symbols.text(step.symbol))
    nbest.tokens.extend(TargetToken(text=token) for token in vocabulary.tokens)
    return nbest


async def _ask(judge: Judge, beginnings: NBestList) -> Sequence[float]:
    request = ScoreTranslationsRequest()
    request.CopyFrom(judge.request)
    request.sentences[0].nbest.CopyFrom(beginnings)
    [scored] = (await judge.scorer.score_translations(request, _PATIENCE_SECONDS)).sentences
    check_status(scored.status)
    return scored.log_probabilities


def _mixed(choices: Sequence[Choice], scores: Sequence[tuple[float, list[float]]]) -> list[Choice]:
    """A weighted geometric mean, which keeps the choices' total probability."""
    own_weight, means = 1 - sum(weight for weight, _ in scores), []
    for rank, choice in enumerate(choices):
        theirs = sum(weight * each[rank] for weight, each in scores)
        means.append(own_weight * math.log(max(choice.probability, 1e-30)) + theirs)
    shares = [math.exp(mean - max(means)) for mean in means]
    scale = sum(choice.probability for choice in choices) / sum(shares)
    pairs = zip(shares, choices, strict=True)
    return sorted((Choice(scale * share, choice.symbol) for share, choice in pairs), reverse=True)
