"""Loads the parts of a Hugging Face model, from the hub or from a folder."""

from pathlib import Path
from typing import Any

import transformers

from tilmach_common.errors import InvalidInputError

_LOADING_ERRORS = (OSError, ValueError, KeyError, TypeError, RuntimeError)


def load_pretrained(kind: Any, name: str, **options: object) -> Any:
    """`kind` is a class of transformers. Code that comes with a model is never run."""
    if name.startswith((".", "/", "~")) and not Path(name).is_dir():
        raise InvalidInputError(f"there is no folder {name}")
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except _LOADING_ERRORS as error:
        reason = str(error).strip().partition("\n")[0]
        raise InvalidInputError(
            f"cannot load {name} as a Hugging Face model's name or folder: {reason}"
        ) from None
