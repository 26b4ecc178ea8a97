"""Who may call a gateway, and what each may do."""

import os
import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated

import msgspec

from tilmach.client import API_KEY_VARIABLE
from tilmach.serving.options import GatewayOptions
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.rpc.address import is_loopback
from tilmach_common.text.lines import read_lines
from tilmach_gateway.api.keys import ApiKeys
from tilmach_gateway.api.rights import Rights


class _LimitedKey(msgspec.Struct, forbid_unknown_fields=True):
    key: str
    memories: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] | None = None
    translate_only: bool = False


class _LimitedKeys(msgspec.Struct, forbid_unknown_fields=True):
    """A file of their own, since any line of --api-keys is a key, whatever it holds."""

    keys: Annotated[list[_LimitedKey], msgspec.Meta(min_length=1)]


def load_keys(options: GatewayOptions) -> ApiKeys:
    path = options.api_keys
    lines = read_lines(path) if path else [os.environ.get(API_KEY_VARIABLE, "")]
    unlimited = list(filter(None, map(str.strip, lines)))
    if path and not unlimited:
        raise InvalidInputError(f"{path} has no keys")
    if _has_limited_keys(unlimited):
        raise InvalidInputError(f"{path} has limited keys: give it as --limited-keys")
    limited = _read_limited_keys(options.limited_keys, unlimited) if options.limited_keys else {}
    keys = ApiKeys(unlimited, options.rate_limit, limited=limited)
    if not keys and not is_loopback(options.host):
        raise InvalidInputError(
            f"on {options.host}, other machines could read the translation memory. Set "
            f"{API_KEY_VARIABLE} to a long random key or give --api-keys FILE, or leave out --host"
        )
    return keys


def _has_limited_keys(lines: Iterable[str]) -> bool:
    """Read as plain keys, such lines would let in anyone who sent "[[keys]]"."""
    starts = {line.partition("#")[0].replace(" ", "").partition("=")[:2] for line in lines}
    return {("[[keys]]", ""), ("key", "=")} <= starts


def _read_limited_keys(path: Path, unlimited: Collection[str]) -> dict[str, Rights]:
    """Anything doubtful is refused, since a guess could give a key more than was meant."""
    try:
        listed = msgspec.convert(tomllib.loads("\n".join(read_lines(path))), _LimitedKeys).keys
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InvalidInputError(
            f"{path}: {error}. Each [[keys]] has a key, and memories or translate_only"
        ) from None
    found: dict[str, Rights] = {}
    for number, entry in enumerate(listed, 1):
        try:
            if not (key := entry.key.strip()):
                raise InvalidInputError("the key is empty")
            if key in found or key in unlimited:
                raise InvalidInputError(
                    f"the key is also above, in --api-keys or in {API_KEY_VARIABLE}"
                )
            if not (entry.memories or entry.translate_only):
                raise InvalidInputError("it has no limit; a key that has none goes in --api-keys")
            for name in entry.memories or ():
                limits.check_memory_name(name)
        except InvalidInputError as error:
            raise InvalidInputError(f"{path}, key {number}: {error}") from None
        found[key] = Rights(frozenset(entry.memories or ()), translate_only=entry.translate_only)
    return found
