"""Moses's search and output options. What we do not support is refused by name."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from tilmach_common.rpc.batches import core_count
from tilmach_decoder.decoder import SearchSettings
from tilmach_decoder.moses.ini import Parameters

Number = TypeVar("Number", int, float)

# Parameters that may only have the value that is Moses's default.
_FIXED = {
    "input-factors": ("factored models", ["0"]),
    "output-factors": ("factored models", ["0"]),
    "generation-file": ("factored models", []),
    "weight-generation": ("factored models", []),
    "mapping": ("decoding with several steps or tables", ["0 T 0", "T 0"]),
    "inputtype": ("lattice, confusion-network and tree input", ["0"]),
    "xml-input": ("XML input", ["pass-through"]),
    "cube-pruning-diversity": ("cube-pruning diversity", ["0"]),
}
_SYNTAX = ("non-terminals", "max-chart-span", "rule-limit", "unknown-lhs")
_LARGEST = 10**9


@dataclass(frozen=True)
class RunOptions:
    """Moses's options for the search and the output."""

    search: SearchSettings
    nbest_file: str | None
    nbest_size: int
    input_file: str | None
    threads: int
    verbose: int
    drop_unknown: bool
    score: bool
    segmentation: bool
    alignment: bool
    nbest_segmentation: bool
    nbest_alignment: bool
    show_weights: bool


def check_structure(parameters: Parameters) -> None:
    """Takes out the parameters that describe the kind of model, and refuses other kinds."""
    for name in _SYNTAX:
        if name in parameters:
            raise parameters[name].error("syntax models are not supported")
    for name, (subject, allowed) in _FIXED.items():
        given = parameters.pop(name, None)
        if given and " ".join(" ".join(given.values).split()) not in ("", *allowed):
            raise given.error(f"not supported: {subject}")


def take_options(parameters: Parameters, search: SearchSettings) -> RunOptions:
    """Reads what is left of the parameters. `search` has the model's own settings."""
    nbest = parameters.pop("n-best-list", None)
    words = " ".join(nbest.values).split() if nbest and len(nbest.values) == 1 else None
    words = words or (nbest.values if nbest else [])
    if nbest and not (len(words) >= 2 and words[1].isdecimal() and words[2:] in ([], ["distinct"])):
        raise nbest.error("expected FILE SIZE, and perhaps `distinct`")
    if (threads := parameters.get("threads")) and threads.values == ["all"]:
        threads.values = [str(core_count())]
    source = parameters.pop("input-file", None)
    if source and len(source.values) != 1:
        raise source.error("expected one file")
    options = RunOptions(
        search=_take_search(parameters, search) | {"distinct": len(words) == 3},
        nbest_file=words[0] if words else None,
        nbest_size=min(int(words[1]), _LARGEST) if words else 0,
        input_file=source.values[0] if source else None,
        threads=_take_number(parameters, "threads", int, 1) or 1,
        verbose=_take_number(parameters, "verbose", int, 0) or 0,
        drop_unknown=_take_switch(parameters, "drop-unknown"),
        score=_take_switch(parameters, "output-hypo-score"),
        segmentation=_take_switch(parameters, "report-segmentation"),
        alignment=_take_switch(parameters, "print-alignment-info"),
        nbest_segmentation=_take_switch(parameters, "include-segmentation-in-n-best"),
        nbest_alignment=_take_switch(parameters, "print-alignment-info-in-n-best"),
        show_weights=_take_switch(parameters, "show-weights"),
    )
    for parameter in parameters.values():
        raise parameter.error("this Moses parameter is not supported")
    return options


def _take_search(parameters: Parameters, defaults: SearchSettings) -> SearchSettings:
    search = defaults.copy()
    if (stack := _take_number(parameters, "stack", int, 0)) is not None:
        search["stack_size"] = stack or _LARGEST  # 0 means no limit
    if (jump := _take_number(parameters, "distortion-limit", int, -_LARGEST)) is not None:
        search["distortion_limit"] = jump
    if (options := _take_number(parameters, "ttable-limit", int, 0)) is not None:
        search["table_limit"] = options
    if search.get("table_limit") == 0:
        search["table_limit"] = _LARGEST
    if (beam := _take_number(parameters, "beam-threshold", float, 0, 1)) is not None:
        search["beam_threshold"] = math.log(beam) if beam else -_LARGEST
    algorithm = parameters.pop("search-algorithm", None)
    if algorithm and algorithm.values not in (["0"], ["1"]):
        raise algorithm.error("only 0 (stack search) and 1 (cube pruning) are supported")
    pop_limit = _take_number(parameters, "cube-pruning-pop-limit", int, 1)
    if algorithm.values == ["1"] if algorithm else search.get("pop_limit") != 0:
        return search | {"pop_limit": pop_limit or search.get("pop_limit") or 1000}
    return search | {"pop_limit": 0}


def _take_number(
    parameters: Parameters,
    name: str,
    kind: Callable[[str], Number],
    least: int,
    most: int = _LARGEST,
) -> Number | None:
    parameter = parameters.pop(name, None)
    if parameter is None:
        return None
    # [ttable-limit] has a value for each table, and old files list a spare 0.
    values = parameter.values[:1] if name == "ttable-limit" else parameter.values
    try:
        [value] = map(kind, values)
    except ValueError:
        raise parameter.error("expected one number") from None
    if not least <= value <= most:
        raise parameter.error(f"expected a number from {least:,} to {most:,}")
    return value


def _take_switch(parameters: Parameters, name: str) -> bool:
    parameter = parameters.pop(name, None)
    value = " ".join(parameter.values).lower() if parameter else "0"
    if parameter and value not in ("", "1", "true", "yes", "0", "false", "no"):
        raise parameter.error("expected no value, true or false")
    return value not in ("0", "false", "no")
