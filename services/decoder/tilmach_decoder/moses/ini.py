"""The syntax of moses.ini, and of the command line that overrides it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_decoder.moses.byte_text import read_byte_lines

_SHORT_NAMES = {
    "f": "config",
    "i": "input-file",
    "s": "stack",
    "b": "beam-threshold",
    "dl": "distortion-limit",
    "cbp": "cube-pruning-pop-limit",
    "ttl": "ttable-limit",
    "th": "threads",
    "t": "report-segmentation",
    "v": "verbose",
    "du": "drop-unknown",
    "mu": "mark-unknown",
    "mp": "monotone-at-punctuation",
    "mbr": "minimum-bayes-risk",
    "edc": "early-distortion-cost",
    "dpb": "decoding-graph-backoff",
    "xi": "xml-input",
    "xb": "xml-brackets",
    "d": "weight-d",
    "lm": "weight-l",
    "tm": "weight-t",
    "w": "weight-w",
    "u": "weight-u",
}
_FLAG = re.compile(r"--?([A-Za-z][\w-]*)(?:=(.*))?")  # not -1, nor - for standard output


@dataclass
class Parameter:
    """A section of the file, or a flag, with its values."""

    place: str  # for messages
    values: list[str] = field(default_factory=list)

    def error(self, problem: str) -> InvalidInputError:
        return InvalidInputError(f"{self.place}: {problem}")


Parameters = dict[str, Parameter]


def read_ini(path: Path) -> Parameters:
    parameters: Parameters = {}
    section = None
    for number, raw in enumerate(read_byte_lines(path), 1):
        line = raw.partition("#")[0].strip()
        if line.startswith("[") and line.endswith("]"):
            name = line[1:-1].strip().lower()
            place = Parameter(f"{path}, line {number}: [{name}]")
            section = parameters.setdefault(_SHORT_NAMES.get(name, name), place)
        elif line and section:
            section.values.append(line)
        elif line:
            raise InvalidInputError(f"{path}, line {number}: expected a [section] or a # comment")
    return parameters


def parse_flags(arguments: Sequence[str]) -> Parameters:
    parameters: Parameters = {}
    current = None
    for argument in arguments:
        if flag := _FLAG.fullmatch(argument):
            current = Parameter(argument, [flag[2]] if flag[2] else [])
            parameters[_SHORT_NAMES.get(flag[1], flag[1])] = current
        elif current:
            current.values.append(argument)
        else:
            raise InvalidInputError(f"expected a flag such as -f before {argument!r}")
    return parameters
