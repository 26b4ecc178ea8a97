"""The model that a moses.ini describes, in either of its two forms."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_decoder import features
from tilmach_decoder.moses import feature_sets as kinds
from tilmach_decoder.moses import old_form
from tilmach_decoder.moses.feature_sets import FeatureSet, parse_weights
from tilmach_decoder.moses.ini import Parameter, Parameters
from tilmach_decoder.moses.old_form import FeatureLine

_KINDS = {
    **{kind: kind for kind in (kinds.UNKNOWN, kinds.WORDS, kinds.PHRASES, kinds.DISTORTION)},
    "PhraseDictionaryMemory": kinds.TRANSLATION,
    "LexicalReordering": kinds.REORDERING,
    **dict.fromkeys(("KENLM", "SRILM", "IRSTLM"), kinds.LANGUAGE_MODEL),
}
_BINARY_TABLES = (
    "PhraseDictionaryBinary",
    "PhraseDictionaryCompact",
    "PhraseDictionaryOnDisk",
    "ProbingPT",
)
_BINARY_REORDERING_ENDINGS = (".minlexr", ".binlexr.idx")
_FACTOR_KEYS = ("factor", "input-factor", "output-factor")
_KEYS = {"name", "path", "num-features", "table-limit", "type", "order", "oov-feature"}
_KEYS |= {
    *_FACTOR_KEYS,
    "lazyken",
    "load",
    "tuneable",
    "cache-size",
    "dub",
}  # these change no output
_MOST_SCORES = 100
_LARGEST = 10**9
_STEP = r"(?:([0-9]{1,3}) )?T ([0-9]{1,3})(?: |$)"  # perhaps the path, and the table


@dataclass
class TableConfig:
    """One phrase table."""

    path: Path
    features: Sequence[str]
    limit: int  # of translations for each source phrase; 0 for none


@dataclass(frozen=True)
class LmConfig:
    """One language model."""

    path: Path
    order: int = 0  # only SRILM and IRSTLM read fewer orders than the file has
    counts_unknown: bool = False  # as a second feature
    is_irstlm: bool = False  # which has its own probability for unknown words


@dataclass(frozen=True)
class DecodingPath:
    """Tables that score a phrase pair together."""

    tables: list[int]
    is_backoff: bool  # used only for single words that no other path translates


@dataclass
class ModelConfig:
    """The model that a moses.ini describes."""

    sets: list[FeatureSet] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    tables: list[TableConfig] = field(default_factory=list)
    paths: list[DecodingPath] = field(default_factory=list)
    reordering: Path | None = None
    language_models: list[LmConfig] = field(default_factory=list)

    @property
    def merges_tables(self) -> bool:
        return len(self.tables) > 1 or len(self.paths) > 1

    @property
    def score_count(self) -> int:
        return sum(len(table.features) for table in self.tables)


def take_model(parameters: Parameters, ini: Path) -> ModelConfig:
    """Takes the parameters that describe the model out of `parameters`."""
    config = ModelConfig()
    if section := parameters.pop("feature", None):
        _declare_all(config, [_parse_feature(section, line) for line in section.values], ini)
        given = parse_weights(parameters.pop("weight", Parameter(str(ini))), config.sets)
    else:
        _declare_all(config, old_form.take_features(parameters, str(ini)), ini)
        given = old_form.take_weights(parameters, config.sets)
    if not config.tables:
        raise InvalidInputError(f"{ini}: a phrase table is needed")
    for each in config.sets:
        if each.kind == kinds.UNKNOWN:
            given.setdefault(features.UNKNOWN_WORD, 1.0)
        elif each.members[0] not in given:
            raise InvalidInputError(f"{ini}: {each.name} has no weights")
    names = features.names(config.score_count)
    config.weights = {name: 0.0 for name in names if name not in features.NOT_IN_MOSES} | given
    config.sets = kinds.in_print_order(config.sets)
    config.paths = _take_paths(parameters, len(config.tables))
    _take_table_limits(parameters, config.tables)
    return config


def _parse_feature(place: Parameter, line: str) -> FeatureLine:
    feature, *pairs = line.split() or [""]
    return FeatureLine(place, feature, dict(pair.partition("=")[::2] for pair in pairs))


def _declare_all(config: ModelConfig, lines: Sequence[FeatureLine], ini: Path) -> None:
    unnamed: Counter[str] = Counter()
    for line in lines:
        kind = _checked_kind(line)
        may_repeat = kind in (kinds.TRANSLATION, kinds.LANGUAGE_MODEL)
        if not may_repeat and any(each.kind == kind for each in config.sets):
            raise line.place.error(f"more than one {kind} is not supported")
        if not (name := line.keys.get("name")):
            name = f"{line.feature}{unnamed[line.feature]}"
            unnamed[line.feature] += 1
        if any(each.name == name for each in config.sets):
            raise line.place.error(f"two features are called {name}")
        config.sets.append(FeatureSet(kind, name, _declare(config, line, kind, ini)))


def _checked_kind(line: FeatureLine) -> str:
    place, feature, keys = line
    if feature in _BINARY_TABLES:
        raise place.error(f"{feature}: Moses's binary tables are not supported; use the text table")
    if feature not in _KINDS:
        raise place.error(f"the feature {feature} is not supported")
    for key, value in keys.items():
        if key not in _KEYS:
            raise place.error(f"{feature}: {key} is not supported")
        if key in _FACTOR_KEYS and value != "0":
            raise place.error(f"{feature} has {key}={value}; factored models are not supported")
    return _KINDS[feature]


def _declare(config: ModelConfig, line: FeatureLine, kind: str, ini: Path) -> Sequence[str]:
    """Adds the feature's file to the model, and returns our names for its values."""
    place, feature, keys = line

    def integer(key: str, default: int, most: int) -> int:
        return _whole_number(place, f"{feature}: {key}", keys.get(key, str(default)), most)

    if kind == kinds.TRANSLATION:
        before, count = config.score_count, max(1, integer("num-features", 4, _MOST_SCORES))
        names = features.translation_names(before + count)[before:]
        limit = integer("table-limit", 20, _LARGEST)
        config.tables.append(TableConfig(_locate(line, ini), names, limit))
        return names
    if kind == kinds.LANGUAGE_MODEL:
        score, unknown = features.language_model_names(len(config.language_models))
        model = LmConfig(
            _locate(line, ini),
            order=0 if feature == "KENLM" else integer("order", 0, 100),
            counts_unknown=keys.get("oov-feature", "0").lower() not in ("0", "false", "no"),
            is_irstlm=feature == "IRSTLM",
        )
        config.language_models.append(model)
        return [score, unknown] if model.counts_unknown else [score]
    if kind == kinds.REORDERING:
        # Whether orientations were counted by word or by phrase makes no difference to decoding.
        parts = set(keys.get("type", "").split("-")) - {"wbe", "phrase", "allff"}
        if parts != {"msd", "bidirectional", "fe"}:
            raise place.error(
                f"reordering of type {keys.get('type')} is not supported, only msd-bidirectional-fe"
            )
        config.reordering = _locate(line, ini)
    return kinds.MEMBERS[kind]


def _whole_number(place: Parameter, subject: str, value: str, most: int = _LARGEST) -> int:
    if not (value.isascii() and value.isdecimal() and len(value) < 12 and int(value) <= most):
        raise place.error(f"{subject} must be a whole number up to {most:,}")
    return int(value)


def _locate(line: FeatureLine, ini: Path) -> Path:
    """Moses looks from the working directory, with or without .gz. We also look beside the file."""
    name = line.keys.get("path", "")

    def find(*endings: str) -> Path | None:
        paths = (folder / f"{name}{end}" for folder in (Path(), ini.parent) for end in endings)
        return next((path for path in paths if path.is_file()), None)

    if path := find("", ".gz"):
        return path
    if find(*_BINARY_REORDERING_ENDINGS):
        raise line.place.error(
            f"{name}: Moses's binary tables are not supported; use the text table"
        )
    raise line.place.error(f"cannot find the file {name!r}")


def _take_numbers(parameters: Parameters, name: str) -> tuple[Parameter, list[int]]:
    given = parameters.pop(name, Parameter(name))
    words = " ".join(given.values).split()
    return given, [_whole_number(given, "each value", word) for word in words]


def _take_paths(parameters: Parameters, table_count: int) -> list[DecodingPath]:
    given = parameters.pop("mapping", Parameter("mapping"))
    text = " ".join(" ".join(given.values).split()) or "0 T 0"
    if "G" in text.split():
        raise given.error("not supported: the generation steps of factored models")
    if not re.fullmatch(f"(?:{_STEP})+", text):
        raise given.error("expected lines such as `0 T 0`: a path, T and a table")
    paths: list[list[int]] = []
    for path_text, table_text in re.findall(_STEP, text):
        path, table = int(path_text or 0), int(table_text)
        if path == len(paths):
            paths.append([])
        if path != len(paths) - 1:
            raise given.error("paths must be numbered in order, from 0")
        if table >= table_count or table in paths[-1]:
            raise given.error(f"table {table} does not exist, or is twice in one path")
        paths[-1].append(table)
    # Each number is meant as the longest phrase to back off for, but Moses does so only for words.
    _, lengths = _take_numbers(parameters, "decoding-graph-backoff")
    backoffs = {index for index, length in enumerate(lengths) if index > 0 and length > 0}
    return [
        DecodingPath(tables, is_backoff=index in backoffs) for index, tables in enumerate(paths)
    ]


def _take_table_limits(parameters: Parameters, tables: Sequence[TableConfig]) -> None:
    """One limit is for all tables. Old files may list a spare one."""
    given, limits = _take_numbers(parameters, "ttable-limit")
    if 1 < len(limits) < len(tables):
        raise given.error(f"expected one limit, or one for each of the {len(tables)} tables")
    for table, limit in zip(tables, limits * len(tables), strict=False):
        table.limit = limit
