"""Translates a test set with every system."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from tilmach_common.errors import InvalidInputError, UnavailableError
from tilmach_common.model.manifest import COMBINED
from tilmach_common.v1.translator_pb2 import LanguagePair, Translation
from tilmach_formats.corpus import Corpus

Outputs = dict[str, list[str]]  # each system's translations, and last the vote's


class Translator(Protocol):
    """What evaluation needs of the Python client."""

    def translate_batch(
        self, texts: Iterable[str], *, include_systems: bool, ignore_memory: bool
    ) -> list[Translation]: ...

    def pair(self) -> LanguagePair: ...


def translate_test_set(translator: Translator, corpus: Corpus) -> list[Translation]:
    if not corpus.pairs:
        raise InvalidInputError(f"{corpus.name} has no sentences")
    sources = [pair.source for pair in corpus.pairs]
    translations = translator.translate_batch(sources, include_systems=True, ignore_memory=True)
    for pair, translation in zip(corpus.pairs, translations, strict=True):
        if translation.status.code:
            raise InvalidInputError(
                f"{corpus.name}, line {pair.line}: {translation.status.message}"
            )
        if translation.missing_services:
            missing = ", ".join(translation.missing_services)
            raise UnavailableError(f"{missing} did not answer, so the scores would be wrong")
    return translations


def by_system(translator: Translator, translations: Sequence[Translation]) -> Outputs:
    systems = translator.pair().systems
    outputs = {name: [each.systems[name] for each in translations] for name in systems}
    return outputs | {COMBINED: [each.text for each in translations]}
