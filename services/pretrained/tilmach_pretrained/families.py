"""The language codes and prompts of T5, MADLAD-400, Marian, M2M-100 and NLLB."""

from collections.abc import Collection
from typing import Any

import regex
from babel import Locale
from babel.core import get_global

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.tags import TRADITIONAL
from tilmach_pretrained.settings import Prompt

_CODE = r"(?P<language>[a-z]{2,3})(?:_(?P<script>[A-Z][a-z]{3}))?"
_MADLAD, _MARIAN = regex.compile(f"<2{_CODE}>"), regex.compile(f">>{_CODE}<<")
_M2M = regex.compile(f"__{_CODE}__")
_NLLB = regex.compile(r"(?P<language>[a-z]{3})_(?P<script>[A-Z][a-z]{3})")


def choose_prompt(
    config: Any, tokenizer: Any, source: str, target: str, *, is_fine_tuned: bool
) -> Prompt:
    """Takes transformers' configuration and tokenizer. Fine-tuning can teach T5 another pair."""
    vocabulary = tokenizer.get_vocab()
    if config.model_type == "marian":
        _check_marian(tokenizer, source, target)
        if any(map(_MARIAN.fullmatch, vocabulary)):
            return Prompt(prefix=f"{_token(_MARIAN, vocabulary, target)} ")
        return Prompt()
    if config.model_type == "m2m_100":
        if any(map(_NLLB.fullmatch, vocabulary)):
            codes = (_token(_NLLB, vocabulary, tag) for tag in (source, target))
            return Prompt("", *codes)
        source_token, target_token = (_token(_M2M, vocabulary, tag) for tag in (source, target))
        return Prompt("", source_token.strip("_"), target_token)
    if config.model_type in ("t5", "mt5"):
        if any(map(_MADLAD.fullmatch, vocabulary)):
            return Prompt(prefix=f"{_token(_MADLAD, vocabulary, target)} ")
        prefix = f"translate {english_name(source)} to {english_name(target)}: "
        if not is_fine_tuned:
            _check_t5(config, prefix)
        return Prompt(prefix)
    raise InvalidInputError(
        f"it is a {config.model_type} model, and not T5, MADLAD-400, Marian, M2M-100 or NLLB. "
        "A chat model can vote through --chat-server"
    )


def english_name(tag: str) -> str:
    if tag == TRADITIONAL:
        return "Traditional Chinese"
    name: str = Locale("en").languages.get(tag, tag)
    return name


def _token(pattern: regex.Pattern[str], vocabulary: Collection[str], tag: str) -> str:
    """The one that names a language: with its usual script, or else with none."""
    language, script = tag.partition("-")[0], _script(tag)
    by_script = {
        match["script"]: match[0]
        for match in map(pattern.fullmatch, sorted(vocabulary))
        if match and _short_code(match["language"]) == language
    }
    if token := by_script.get(script) or (tag != TRADITIONAL and by_script.get(None)):
        return token
    raise InvalidInputError(f"it does not know {english_name(tag)}")


def _short_code(code: str) -> str:
    """Such as ug for uig, and mn for khk."""
    alias: str = get_global("language_aliases").get(code, code)
    return alias.partition("_")[0]


def _script(tag: str) -> str:
    likely: str = get_global("likely_subtags").get(tag.replace("-", "_"), "__")
    return likely.split("_")[1]


def _check_marian(tokenizer: Any, source: str, target: str) -> None:
    """A longer code may be that of a whole family of languages."""
    for side, code, tag in (
        ("from", tokenizer.source_lang, source),
        ("into", tokenizer.target_lang, target),
    ):
        known = _short_code(code or "")
        if len(known) == 2 and known != tag.partition("-")[0]:
            raise InvalidInputError(f"it translates {side} {english_name(known)}")


def _check_t5(config: Any, prefix: str) -> None:
    tasks = getattr(config, "task_specific_params", None) or {}
    known = [task["prefix"] for name, task in tasks.items() if name.startswith("translation")]
    if known and prefix not in known:
        pairs = (each.removeprefix("translate ").rstrip(": ") for each in known)
        raise InvalidInputError(f"it translates only {', '.join(pairs)}")
