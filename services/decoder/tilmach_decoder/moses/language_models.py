"""Reads the language models of a moses.ini, in whichever form each is."""

from collections.abc import Sequence

import numpy as np

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.vocabulary import UNKNOWN, Vocabulary
from tilmach_decoder.kenlm import MAGIC, KenlmError, KenlmFile
from tilmach_decoder.lm_combination import LmCombination, MemberArrays
from tilmach_decoder.moses.arpa import MARKS, read_arpa
from tilmach_decoder.moses.byte_text import from_bytes
from tilmach_decoder.moses.config import LmConfig


def is_kenlm(config: LmConfig) -> bool:
    with config.path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def read_combination(configs: Sequence[LmConfig]) -> LmCombination:
    members = list(map(_read_member, configs))
    vocabulary = Vocabulary(word for _, words in members for word in words if word not in MARKS)
    spellings = [*MARKS, *vocabulary.tokens]
    arrays = []
    for model, words in members:
        numbers = {word: number for number, word in enumerate(words)}
        own = np.array([numbers.get(word, UNKNOWN) for word in spellings], np.uint32)
        arrays.append({**model, "words": own})
    return LmCombination(vocabulary, arrays)


def _read_member(config: LmConfig) -> tuple[MemberArrays, list[str]]:
    """A model's arrays, and its words by their numbers."""
    if not is_kenlm(config):
        model, vocabulary = read_arpa(config)
        return model.arrays(), [*MARKS, *vocabulary.tokens]
    data = np.asarray(np.memmap(config.path, np.uint8, "r"))
    try:
        return {"kenlm": data}, list(map(from_bytes, KenlmFile.parse(data).words()))
    except KenlmError as error:
        raise InvalidInputError(f"cannot use the KenLM file {config.path}: {error}") from None
