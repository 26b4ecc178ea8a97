"""Puts the translations of a text's sentences together again."""

from collections.abc import Iterator, Sequence
from itertools import islice

from tilmach_common.nbest import hypothesis_words
from tilmach_common.text.language import Language
from tilmach_common.v1.translator_pb2 import TranslatedSentence, TranslateOptions, Translation
from tilmach_gateway.outcome import Outcome


class Assembler:
    """Made for one text and the outcomes of its sentences."""

    def __init__(self, text: str, outcomes: Sequence[Outcome], language: Language) -> None:
        self._outcomes = outcomes
        self._language = language
        self._lines: list[list[int]] = [[]]  # the sentences on each line
        position = 0
        for index, outcome in enumerate(outcomes):
            self._lines += ([] for _ in range(text.count("\n", position, outcome.source.start)))
            self._lines[-1].append(index)
            position = outcome.source.end
        self._lines += ([] for _ in range(text.count("\n", position)))

    def translation(self, options: TranslateOptions, systems: Sequence[str]) -> Translation:
        outcomes = self._outcomes
        if failure := next((outcome.failure for outcome in outcomes if outcome.failure), None):
            return Translation(status=failure)
        best = [hypothesis_words(outcome.final) for outcome in outcomes]
        result = Translation(
            text=self._join(best),
            missing_services=sorted({name for outcome in outcomes for name in outcome.missing}),
        )
        if options.alternatives:
            result.alternatives.extend(islice(self._alternatives(best), options.alternatives))
        for system in systems if options.include_systems else ():
            if all(system in outcome.lists for outcome in outcomes):
                own = [hypothesis_words(outcome.lists[system]) for outcome in outcomes]
                result.systems[system] = self._join(own)
        if options.include_tokens or options.include_network:
            result.sentences.extend(_details(outcome, options) for outcome in outcomes)
        return result

    def _join(self, sentences: Sequence[Sequence[str]]) -> str:
        return "\n".join(
            self._language.join([word for index in line for word in sentences[index]])
            for line in self._lines
        )

    def _alternatives(self, best: list[list[str]]) -> Iterator[str]:
        """Changes one sentence at a time, by how little score the change loses."""
        changes = sorted(
            (outcome.final.hypotheses[0].score - hypothesis.score, index, rank)
            for index, outcome in enumerate(self._outcomes)
            for rank, hypothesis in enumerate(outcome.final.hypotheses)
        )
        seen = {self._join(best)}
        for _, index, rank in changes:
            if rank == 0:
                continue
            changed = hypothesis_words(self._outcomes[index].final, rank)
            text = self._join([*best[:index], changed, *best[index + 1 :]])
            if text not in seen:
                seen.add(text)
                yield text


def _details(outcome: Outcome, options: TranslateOptions) -> TranslatedSentence:
    details = TranslatedSentence(network=outcome.network)
    if options.include_tokens:
        # The coarsest view's first token of each word stands for that word.
        views = outcome.source.views
        view = views["word"] if "word" in views else views[min(views)]
        details.source.extend({t.word_index: t for t in reversed(view.tokens)}.values())
        details.source.reverse()
        details.target.extend(outcome.final.tokens[i] for i in outcome.final.hypotheses[0].tokens)
    return details
