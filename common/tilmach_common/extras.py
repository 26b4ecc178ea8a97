"""Says which extra to install when a part of Tilmach needs one."""

from importlib.util import find_spec

from tilmach_common.errors import UnsupportedError

_ATTENTION = ("onnx", "onnxruntime", "safetensors", "sentencepiece")
_MODULES = {
    "train": ("eflomal", "morfessor", "scipy"),
    "attention": _ATTENTION,
    "neural": (*_ATTENTION, "matplotlib", "torch"),
    "pretrained": ("ctranslate2", "safetensors", "sentencepiece", "torch", "transformers"),
    "chat": ("openai",),
    "recognizer": (
        *("bidi", "cv2", "onnxruntime", "PIL", "pypdfium2", "safetensors"),
        *("soundfile", "soxr", "torch", "transformers", "unicode_rbnf"),
    ),
}


def has_extra(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require_extra(purpose: str, extra: str, *only: str) -> None:
    """A service names the modules that it needs, since its image has no others."""
    if missing := [name for name in only or _MODULES[extra] if find_spec(name) is None]:
        raise UnsupportedError(
            f"{purpose} needs the {extra} extra ({', '.join(missing)} missing). "
            f'In a checkout of Tilmach, run: pip install ".[{extra}]"'
        )
