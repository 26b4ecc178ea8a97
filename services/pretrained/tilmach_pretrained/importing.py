"""Loads a Hugging Face model, and converts it for CTranslate2. It needs PyTorch."""

import tempfile
from pathlib import Path
from typing import Any

import transformers
from ctranslate2.converters import TransformersConverter

from tilmach_common.errors import InvalidInputError
from tilmach_common.neural.hub import load_pretrained
from tilmach_pretrained.families import choose_prompt
from tilmach_pretrained.network import WEIGHTS
from tilmach_pretrained.settings import PretrainedOptions
from tilmach_pretrained.subwords import Subwords


def load_subwords(options: PretrainedOptions, source: str, target: str) -> Subwords:
    """Fetches little, so that a wrong name or pair is refused quickly."""
    config = load_pretrained(transformers.AutoConfig, options.name)
    tokenizer = load_pretrained(transformers.AutoTokenizer, options.name)
    # M2M-100 keeps its languages outside its vocabulary, where the converter would miss them.
    tokenizer.add_tokens(list(getattr(tokenizer, "lang_token_to_id", ())), special_tokens=True)
    try:
        prompt = choose_prompt(config, tokenizer, source, target, is_fine_tuned=options.minutes > 0)
    except InvalidInputError as error:
        raise InvalidInputError(f"{options.name} cannot be used: {error}") from None
    return Subwords(tokenizer, prompt)


def load_network(name: str) -> Any:
    return load_pretrained(transformers.AutoModelForSeq2SeqLM, name).float()


def convert(network: Any, subwords: Subwords, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as original:
        network.save_pretrained(original)
        subwords.tokenizer.save_pretrained(original)
        TransformersConverter(original).convert(str(folder / WEIGHTS), quantization="int8")
    network.config.save_pretrained(folder)  # by which transformers knows the tokenizer's kind
    subwords.save(folder)
