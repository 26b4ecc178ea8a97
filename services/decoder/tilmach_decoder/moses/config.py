"""The model that a moses.ini describes, in either of its two forms."""

from dataclasses import dataclass, field
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_decoder import features
from tilmach_decoder.moses import feature_sets as kinds
from tilmach_decoder.moses.feature_sets import FeatureSet, parse_numbers, parse_weights
from tilmach_decoder.moses.ini import Parameter, Parameters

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
_FACTOR_KEYS = ("factor", "input-factor", "output-factor")
_KEYS = {"name", "path", "num-features", "table-limit", "type", "order", *_FACTOR_KEYS}
_KEYS |= {"lazyken", "load", "tuneable"}  # these do not change the output
# The old form's numbers for implementations.
_OLD_TABLES = {
    "0": "PhraseDictionaryMemory",
    "1": _BINARY_TABLES[0],
    "2": _BINARY_TABLES[2],
    "12": _BINARY_TABLES[1],
}
_OLD_LANGUAGE_MODELS = {"0": "SRILM", "1": "IRSTLM", "8": "KENLM", "9": "KENLM"}
_MOST_SCORES = 100


@dataclass
class ModelConfig:
    """The model that a moses.ini describes."""

    sets: list[FeatureSet] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)  # by kind
    score_count: int = 0
    table_limit: int = 20
    lm_order: int | None = None  # only SRILM and IRSTLM read fewer orders than the file has


def take_model(parameters: Parameters, ini: Path) -> ModelConfig:
    """Takes the parameters that describe the model out of `parameters`."""
    config = ModelConfig()
    if "feature" in parameters:
        section = parameters.pop("feature")
        for line in section.values:
            kind, *pairs = line.split()
            _declare(config, section, kind, dict(pair.partition("=")[::2] for pair in pairs), ini)
        given = parse_weights(parameters.pop("weight", Parameter(str(ini))), config.sets)
    else:
        given = _take_old_form(config, parameters, ini)
    if kinds.TRANSLATION not in config.paths or kinds.LANGUAGE_MODEL not in config.paths:
        raise InvalidInputError(f"{ini}: a phrase table and a language model are both needed")
    for each in config.sets:
        if each.kind == kinds.UNKNOWN:
            given.setdefault(features.UNKNOWN_WORD, 1.0)
        elif each.members[0] not in given:
            raise InvalidInputError(f"{ini}: {each.name} has no weights")
    names = (
        name for name in features.names(config.score_count) if name not in features.NOT_IN_MOSES
    )
    config.weights = {name: given.get(name, 0.0) for name in names}
    config.sets = kinds.in_print_order(config.sets)
    return config


def _declare(
    config: ModelConfig, place: Parameter, feature: str, keys: dict[str, str], ini: Path
) -> None:
    if feature in _BINARY_TABLES:
        raise place.error(f"{feature}: Moses's binary tables are not supported; use the text table")
    if feature not in _KINDS:
        raise place.error(f"the feature {feature} is not supported")
    kind = _KINDS[feature]
    if any(each.kind == kind for each in config.sets):
        raise place.error(f"more than one {kind} is not supported")
    for key, value in keys.items():
        if key not in _KEYS:
            raise place.error(f"{feature}: {key} is not supported")
        if key in _FACTOR_KEYS and value != "0":
            raise place.error(f"{feature} has {key}={value}; factored models are not supported")

    def integer(key: str, default: int, most: int) -> int:
        value = keys.get(key, str(default))
        if not (value.isascii() and value.isdecimal() and len(value) < 12 and int(value) <= most):
            raise place.error(f"{feature}: {key} must be a whole number up to {most:,}")
        return int(value)

    if kind == kinds.TRANSLATION:
        config.score_count = max(1, integer("num-features", 4, _MOST_SCORES))
        config.table_limit = integer("table-limit", 20, 10**9)
    elif kind == kinds.REORDERING:
        # Whether orientations were counted by word or by phrase makes no difference to decoding.
        parts = set(keys.get("type", "").split("-")) - {"wbe", "phrase", "allff"}
        if parts != {"msd", "bidirectional", "fe"}:
            raise place.error(
                f"reordering of type {keys.get('type')} is not supported, only msd-bidirectional-fe"
            )
    elif feature in ("SRILM", "IRSTLM"):
        config.lm_order = integer("order", 0, 100) or None
    if kind in (kinds.TRANSLATION, kinds.REORDERING, kinds.LANGUAGE_MODEL):
        config.paths[kind] = _locate(place, keys.get("path", ""), ini)
    config.sets.append(FeatureSet.of(kind, keys.get("name"), config.score_count))


def _locate(place: Parameter, name: str, ini: Path) -> Path:
    """Moses looks from the working directory, with or without .gz. We also look beside the file."""
    for folder in (Path(), ini.parent):
        for path in (folder / name, folder / f"{name}.gz"):
            if path.is_file():
                return path
    raise place.error(f"cannot find the text or gzipped file {name!r}")


def _take_old_form(config: ModelConfig, parameters: Parameters, ini: Path) -> dict[str, float]:
    """The form before 2013, with a section for each kind of file and each kind of weight."""

    def lines(section: str, *lengths: int) -> list[tuple[Parameter, list[str]]]:
        place = parameters.pop(section, Parameter(section))
        rows = [line.split() for line in place.values]
        if any(len(row) not in lengths for row in rows):
            raise place.error(f"expected {lengths[-1]} fields on each line")
        return [(place, row) for row in rows]

    for place, (*code, source, target, count, path) in lines("ttable-file", 4, 5):
        feature = _OLD_TABLES.get(code[0] if code else "0", f"phrase table of type {code}")
        keys = {"input-factor": source, "output-factor": target, "num-features": count}
        _declare(config, place, feature, keys | {"path": path}, ini)
    for place, (factors, kind, _, path) in lines("distortion-file", 4):
        source, _, target = factors.partition("-")
        keys = {"input-factor": source, "output-factor": target, "type": kind, "path": path}
        _declare(config, place, "LexicalReordering", keys, ini)
    for kind in (kinds.UNKNOWN, kinds.WORDS, kinds.DISTORTION):
        _declare(config, Parameter(str(ini)), kind, {}, ini)
    for place, (number, factor, order, path) in lines("lmodel-file", 4):
        feature = _OLD_LANGUAGE_MODELS.get(number, f"language model of type {number}")
        _declare(config, place, feature, {"factor": factor, "order": order, "path": path}, ini)

    members = {each.kind: list(each.members) for each in config.sets}
    sections = {
        "weight-t": members.get(kinds.TRANSLATION, []),
        "weight-l": members.get(kinds.LANGUAGE_MODEL, []),
        "weight-d": members[kinds.DISTORTION] + members.get(kinds.REORDERING, []),
        "weight-w": members[kinds.WORDS],
        "weight-u": members[kinds.UNKNOWN],
    }
    weights: dict[str, float] = {}
    for section, names in sections.items():
        if given := parameters.pop(section, None):
            values = parse_numbers(given, " ".join(given.values).split())
            if len(values) != len(names):
                raise given.error(f"expected {len(names)} weights, not {len(values)}")
            weights.update(zip(names, values, strict=True))
    return weights
