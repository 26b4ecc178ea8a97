"""Language models that the search sees as one: several of them, or a binary file of KenLM."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.errors import ModelError
from tilmach_common.model.storage import map_arrays, read_typed, write_arrays, write_json
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.ngram.language_model import VOCABULARY_FILE, LanguageModel
from tilmach_decoder import features
from tilmach_decoder.kenlm import KenlmFile

# One model: `words`, which gives its own number for each word of the shared vocabulary, and either
# `kenlm`, the bytes of such a file, or the arrays of a native.NgramModel.
MemberArrays = Mapping[str, NDArray[Any]]

_MEMBERS_FILE = "members.json"


class LmCombination:
    """Language models with one vocabulary. Each has a feature, and one for its unknown words."""

    def __init__(self, vocabulary: Vocabulary, arrays: Sequence[MemberArrays]) -> None:
        self.vocabulary = vocabulary
        self._arrays = arrays
        self._members = list(map(_open_member, arrays))

    def save(self, folder: Path, vocabulary: Vocabulary) -> None:
        vocabulary.save(folder / VOCABULARY_FILE)
        write_json(folder / _MEMBERS_FILE, [list(arrays) for arrays in self._arrays])
        for index, arrays in enumerate(self._arrays):
            write_arrays(folder / str(index), arrays)

    @cached_property
    def _feature_names(self) -> list[tuple[str, str]]:
        return [features.language_model_names(index) for index in range(len(self._members))]

    def weighted(self, weights: Mapping[str, float]) -> native.NgramModel:
        """The weighted sum of all the features. It serves one search, on one thread."""
        named = zip(self._members, self._feature_names, strict=True)
        return native.combine_models(
            [
                (member, weights[score], weights.get(unknown, 0))
                for member, (score, unknown) in named
            ]
        )

    def feature_values(self, sentences: Sequence[Sequence[int]]) -> dict[str, list[float]]:
        """Each feature's value for each sentence."""
        values = {}
        for member, (score, unknown) in zip(self._members, self._feature_names, strict=True):
            for name, weights in ((score, (1, 0)), (unknown, (0, 1))):
                alone = native.combine_models([(member, *weights)])
                values[name] = list(map(alone.score_sentence, sentences))
        return values


def load_language_models(folder: Path) -> LanguageModel | LmCombination:
    if not (folder / _MEMBERS_FILE).exists():
        return LanguageModel.load(folder)
    members = read_typed(folder / _MEMBERS_FILE, list[list[str]])
    arrays = [map_arrays(folder / str(index), names) for index, names in enumerate(members)]
    try:
        return LmCombination(Vocabulary.load(folder / VOCABULARY_FILE), arrays)
    except (KeyError, TypeError, ValueError, native.DamagedModel):
        raise ModelError(f"{folder} does not hold language models") from None


def weighted_model(
    lm: LanguageModel | LmCombination, weights: Mapping[str, float]
) -> tuple[native.NgramModel, float]:
    """The automaton for one search, and the weight of its scores."""
    if isinstance(lm, LmCombination):
        return lm.weighted(weights), 1.0
    return lm.automaton, weights.get(features.LANGUAGE_MODEL, 0)


def _open_member(arrays: MemberArrays) -> native.LmMember:
    if "kenlm" in arrays:
        return native.LmMember(KenlmFile.parse(arrays["kenlm"]).model, arrays["words"])
    model = native.NgramModel(arrays["unigrams"], arrays["contexts"], arrays["table"])
    return native.LmMember(model, arrays["words"])
