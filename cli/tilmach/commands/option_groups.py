"""Lets commands share options: a parameter that is a dataclass stands for its fields."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    own = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(each.annotation).parameters
        for name, each in own.items()
        if isinstance(each.annotation, type) and is_dataclass(each.annotation)
    }
    flat = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, parameter in own.items()
        for each in groups.get(name, {name: parameter}).values()
    ]

    @wraps(command)
    def run(**given: Any) -> None:
        for name, fields in groups.items():
            given[name] = own[name].annotation(**{field: given.pop(field) for field in fields})
        command(**given)

    # Typer reads these.
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run
