"""Moses's search and output options. What we do not support is refused by name."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TypeVar

from tilmach_common.rpc.batches import core_count
from tilmach_decoder.decoder import SearchSettings
from tilmach_decoder.moses.ini import Parameters

Number = TypeVar("Number", int, float)

# Parameters that may only have the value that is Moses's default.
_FIXED = {
    "input-factors": ("factored models", ["0"]),
    "output-factors": ("factored models", ["0"]),
    "placeholder-factor": ("placeholders, which need factors", []),
    "weight-file": ("sparse features", []),
    "generation-file": ("factored models", []),
    "weight-generation": ("factored models", []),
    "inputtype": ("lattice, confusion-network and tree input", ["0"]),
    "cube-pruning-diversity": ("cube-pruning diversity", ["0"]),
}
_SYNTAX = ("non-terminals", "max-chart-span", "rule-limit", "unknown-lhs")
# These change only how fast Moses is.
_IGNORED = (
    "use-persistent-cache",
    "persistent-cache-size",
    "minphr-memory",
    "minlexr-memory",
    "n-best-factor",
)
_LARGEST = 10**9
_LARGEST_MBR_SIZE = 5000  # its cost is the square of this


class XmlMode(Enum):
    """What becomes of the tags in the input."""

    PASS_THROUGH = "pass-through"  # they are tokens
    IGNORE = "ignore"  # their translations are left out; zones and walls apply
    INCLUSIVE = "inclusive"  # their translations compete with the table's
    EXCLUSIVE = "exclusive"  # no phrase of the table may touch a translated span
    CONSTRAINT = "constraint"  # one may, if it covers the span and writes its translation


@dataclass(frozen=True)
class RunOptions:
    """Moses's options for the search and the output."""

    search: SearchSettings
    nbest_file: str | None
    nbest_size: int
    input_file: str | None
    threads: int
    verbose: int
    max_phrase_length: int | None
    xml_mode: XmlMode
    xml_brackets: tuple[str, str]
    monotone_at_punctuation: bool
    mbr_size: int  # 0 for the most probable translation
    mbr_scale: float
    unknown_marks: tuple[str, str]  # written before and after an unknown word
    drop_unknown: bool
    score: bool
    segmentation: bool
    alignment: bool
    nbest_segmentation: bool
    nbest_alignment: bool
    show_weights: bool

    def flags_for_each_run(self) -> list[str]:
        """Those in use that change the translation, and that a stored model does not keep."""
        in_use = {
            f"-xml-input {self.xml_mode.value}": self.xml_mode is not XmlMode.PASS_THROUGH,
            "-mp": self.monotone_at_punctuation,
            "-mbr": self.mbr_size > 0,
            "-mark-unknown": any(self.unknown_marks),
            "-drop-unknown": self.drop_unknown,
        }
        return [flag for flag, is_used in in_use.items() if is_used]


def check_structure(parameters: Parameters) -> None:
    """Takes out the parameters that describe the kind of model, and refuses other kinds."""
    for name in _SYNTAX:
        if name in parameters:
            raise parameters[name].error("syntax models are not supported")
    for name in _IGNORED:
        parameters.pop(name, None)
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
    mbr_size = _take_number(parameters, "mbr-size", int, 1, _LARGEST_MBR_SIZE) or 200
    mbr_scale = _take_number(parameters, "mbr-scale", float, 0)
    [prefix] = _take_words(parameters, "unknown-word-prefix", "UNK")
    [suffix] = _take_words(parameters, "unknown-word-suffix", "")
    opening, closing = _take_words(parameters, "xml-brackets", "<", ">")
    options = RunOptions(
        search=_take_search(parameters, search) | {"distinct": len(words) == 3},
        nbest_file=words[0] if words else None,
        nbest_size=min(int(words[1]), _LARGEST) if words else 0,
        input_file=source.values[0] if source else None,
        threads=_take_number(parameters, "threads", int, 1) or 1,
        verbose=_take_number(parameters, "verbose", int, 0) or 0,
        max_phrase_length=_take_number(parameters, "max-phrase-length", int, 1),
        xml_mode=_take_xml_mode(parameters),
        xml_brackets=(opening, closing),
        monotone_at_punctuation=_take_switch(parameters, "monotone-at-punctuation"),
        mbr_size=mbr_size if _take_switch(parameters, "minimum-bayes-risk") else 0,
        mbr_scale=1.0 if mbr_scale is None else mbr_scale,
        unknown_marks=(prefix, suffix) if _take_switch(parameters, "mark-unknown") else ("", ""),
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
    # Moses pays early for the jumps that are still needed. In all, that adds one to the end.
    if "early-distortion-cost" in parameters:
        search["final_jump"] = _take_switch(parameters, "early-distortion-cost")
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
    try:
        [value] = map(kind, parameter.values)
    except ValueError:
        raise parameter.error("expected one number") from None
    if not least <= value <= most:
        raise parameter.error(f"expected a number from {least:,} to {most:,}")
    return value


def _take_words(parameters: Parameters, name: str, *defaults: str) -> list[str]:
    parameter = parameters.pop(name, None)
    if parameter is None:
        return list(defaults)
    words = " ".join(parameter.values).split() or [""]
    if len(words) != len(defaults):
        raise parameter.error("expected one word" if len(defaults) == 1 else "expected two words")
    return words


def _take_xml_mode(parameters: Parameters) -> XmlMode:
    parameter = parameters.pop("xml-input", None)
    if parameter is None:
        return XmlMode.PASS_THROUGH
    modes = [mode.value for mode in XmlMode]
    if (name := " ".join(parameter.values)) not in modes:
        raise parameter.error(f"expected one of {', '.join(modes)}")
    return XmlMode(name)


def _take_switch(parameters: Parameters, name: str) -> bool:
    parameter = parameters.pop(name, None)
    value = " ".join(parameter.values).lower() if parameter else "0"
    if parameter and value not in ("", "1", "true", "yes", "0", "false", "no"):
        raise parameter.error("expected no value, true or false")
    return value not in ("0", "false", "no")
