"""Loads a Hugging Face model, and converts it for CTranslate2. It needs PyTorch."""

import tempfile
from pathlib import Path
from typing import Any

import transformers
from ctranslate2.converters import TransformersConverter

from tilmach_common.errors import InvalidInputError
from tilmach_pretrained.families import choose_prompt
from tilmach_pretrained.network import WEIGHTS
from tilmach_pretrained.settings import PretrainedOptions
from tilmach_pretrained.subwords import Subwords

_LOADING_ERRORS = (OSError, ValueError, KeyError, TypeError, RuntimeError)


def load_subwords(options: PretrainedOptions, source: str, target: str) -> Subwords:
    """Fetches little, so that a wrong name or pair is refused quickly."""
    if options.name.startswith((".", "/", "~")) and not Path(options.name).is_dir():
        raise InvalidInputError(f"there is no folder {options.name}")
    config = _load(transformers.AutoConfig, options.name)
    tokenizer = _load(transformers.AutoTokenizer, options.name)
    # M2M-100 keeps its languages outside its vocabulary, where the converter would miss them.
    tokenizer.add_tokens(list(getattr(tokenizer, "lang_token_to_id", ())), special_tokens=True)
    try:
        prompt = choose_prompt(config, tokenizer, source, target, is_fine_tuned=options.minutes > 0)
    except InvalidInputError as error:
        raise InvalidInputError(f"{options.name} cannot be used: {error}") from None
    return Subwords(tokenizer, prompt)


def load_network(name: str) -> Any:
    return _load(transformers.AutoModelForSeq2SeqLM, name).float()


def convert(network: Any, subwords: Subwords, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as original:
        network.save_pretrained(original)
        subwords.tokenizer.save_pretrained(original)
        TransformersConverter(original).convert(str(folder / WEIGHTS), quantization="int8")
    network.config.save_pretrained(folder)  # by which transformers knows the tokenizer's kind
    subwords.save(folder)


def _load(kind: Any, name: str) -> Any:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return kind.from_pretrained(name, trust_remote_code=False)
    except _LOADING_ERRORS as error:
        reason = str(error).strip().partition("\n")[0]
        raise InvalidInputError(
            f"cannot load {name} as a Hugging Face model's name or folder: {reason}"
        ) from None
