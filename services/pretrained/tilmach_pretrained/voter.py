"""Makes n-best lists of whatever writes translations as text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.rpc.nbest import NBestBuilder
from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.decoder_pb2 import ExamplePair, SourceSentence
from tilmach_pretrained.retokenising import Found, Retokeniser, find_slots
from tilmach_pretrained.source import Slot, Source

FEATURES = ("log_probability",)

_LEAST_LENGTH = 0.6  # of the first attempt; a stand-in can make a network drop the rest


class Query(NamedTuple):
    """A text to translate, with what may help."""

    sentences: Sequence[str]
    terms: Sequence[tuple[str, str]] = ()
    examples: Sequence[ExamplePair] = ()


class Output(NamedTuple):
    """One translation, with its log probability if that is known."""

    text: str
    score: float = 0.0


class Generator(Protocol):
    """Writes translations."""

    def can_spell(self, word: str, /) -> bool: ...

    def generate(self, queries: Sequence[Query]) -> list[list[Output]]:
        """Each query's translations, the best first. There are none if it failed."""
        ...


@dataclass(frozen=True)
class _Attempt:
    """A sentence's outputs, each with the slots that it has."""

    source: Source
    masked: frozenset[Slot]
    outputs: list[tuple[Output, list[Found]]]

    @property
    def length(self) -> int:
        return len(self.outputs[0][0].text) if self.outputs else 0

    @property
    def lost(self) -> set[Slot]:
        """By the best output, unless another has them all."""
        counts = [len(found) for _, found in self.outputs]
        if not counts or max(counts) == len(self.source.slots):
            return set()
        return set(self.source.slots) - {found.slot for found in self.outputs[0][1]}


class OutsideVoter:
    """A sentence is first shown as it is written, since that is translated best.

    If an atom or a term is then lost, the sentence is shown again with a stand-in for it.
    """

    def __init__(
        self,
        system: str,
        generator: Generator,
        languages: tuple[Language, Language],
        examples: TrainedExamples | None,
    ) -> None:
        self._system, self._generator, self._target = system, generator, languages[1]
        self._retokeniser = Retokeniser(*languages, examples)

    def translate(self, sentences: Sequence[SourceSentence], nbest_size: int) -> list[NBestList]:
        """A list is empty if the voter failed on its sentence."""
        sources = [Source(each, self._target, self._generator.can_spell) for each in sentences]
        attempts = self._attempt([(source, source.unsafe) for source in sources])
        again = [index for index, each in enumerate(attempts) if each.lost - each.masked]
        retries = self._attempt(
            [(sources[i], attempts[i].masked | attempts[i].lost) for i in again]
        )
        for index, retry in zip(again, retries, strict=True):
            first = attempts[index]
            if retry.length > _LEAST_LENGTH * first.length and len(retry.lost) <= len(first.lost):
                attempts[index] = retry
        return [self._nbest(attempt, nbest_size) for attempt in attempts]

    def _attempt(self, jobs: Sequence[tuple[Source, frozenset[Slot]]]) -> list[_Attempt]:
        queries = [_query(*job) for job in jobs if job[0].has_free_words]
        generated = iter(self._generator.generate(queries) if queries else ())
        attempts = []
        for source, masked in jobs:
            if source.has_free_words:
                outputs = [output for output in next(generated) if output.text]
            else:
                outputs = [Output(" ".join(source.sentences(masked)))]
            found = [(output, find_slots(output.text, source, masked)) for output in outputs]
            attempts.append(_Attempt(source, masked, found))
        return attempts

    def _nbest(self, attempt: _Attempt, size: int) -> NBestList:
        source, nbest = attempt.source, NBestBuilder(self._system, FEATURES)
        whole = [each for each in attempt.outputs if len(each[1]) == len(source.slots)]
        for output, found in whole or attempt.outputs[:1]:
            if len(nbest) < size:
                tokens = self._retokeniser.tokens(output.text, source, found)
                nbest.add(tokens, [output.score], output.score)
        return nbest.finish()


def _query(source: Source, masked: Collection[Slot]) -> Query:
    return Query(source.sentences(masked), source.terms(masked), source.sentence.examples)
