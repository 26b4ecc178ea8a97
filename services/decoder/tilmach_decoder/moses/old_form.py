"""Rewrites a moses.ini from before 2013, with a section for each kind of file, as feature lines."""

from collections.abc import Sequence
from typing import NamedTuple

from tilmach_decoder.moses import feature_sets as kinds
from tilmach_decoder.moses.ini import Parameter, Parameters

# The old form's numbers for implementations.
_TABLES = {
    "0": "PhraseDictionaryMemory",
    "1": "PhraseDictionaryBinary",
    "2": "PhraseDictionaryOnDisk",
    "12": "PhraseDictionaryCompact",
}
_LANGUAGE_MODELS = {"0": "SRILM", "1": "IRSTLM", "8": "KENLM", "9": "KENLM"}
_WEIGHT_SECTIONS = {
    "weight-t": (kinds.TRANSLATION,),
    "weight-l": (kinds.LANGUAGE_MODEL,),
    "weight-d": (kinds.DISTORTION, kinds.REORDERING),
    "weight-w": (kinds.WORDS,),
    "weight-u": (kinds.UNKNOWN,),
}


class FeatureLine(NamedTuple):
    """One line of the [feature] section."""

    place: Parameter
    feature: str  # such as KENLM
    keys: dict[str, str]


def take_features(parameters: Parameters, ini: str) -> list[FeatureLine]:
    def rows(section: str, *lengths: int) -> list[tuple[Parameter, list[str]]]:
        place = parameters.pop(section, Parameter(section))
        split = [line.split() for line in place.values]
        if any(len(row) not in lengths for row in split):
            raise place.error(f"expected {lengths[-1]} fields on each line")
        return [(place, row) for row in split]

    lines = []
    counts_unknown = parameters.pop("lmodel-oov-feature", Parameter(ini)).values
    for index, (place, (number, factor, order, path)) in enumerate(rows("lmodel-file", 4)):
        keys = {"factor": factor, "order": order, "path": path}
        if index < len(counts_unknown):
            keys["oov-feature"] = counts_unknown[index]
        feature = _LANGUAGE_MODELS.get(number, f"language model of type {number}")
        lines.append(FeatureLine(place, feature, keys))
    lines.append(FeatureLine(Parameter(ini), kinds.DISTORTION, {}))
    for place, (factors, kind, _, path) in rows("distortion-file", 4):
        source, _, target = factors.partition("-")
        keys = {"input-factor": source, "output-factor": target, "type": kind, "path": path}
        lines.append(FeatureLine(place, kinds.REORDERING, keys))
    lines += [FeatureLine(Parameter(ini), kind, {}) for kind in (kinds.WORDS, kinds.UNKNOWN)]
    for place, (*code, source, target, count, path) in rows("ttable-file", 4, 5):
        feature = _TABLES.get(code[0] if code else "0", f"phrase table of type {code}")
        keys = {"input-factor": source, "output-factor": target, "num-features": count}
        lines.append(FeatureLine(place, feature, keys | {"path": path}))
    return lines


def take_weights(parameters: Parameters, sets: Sequence[kinds.FeatureSet]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for section, weighted in _WEIGHT_SECTIONS.items():
        names = [name for each in sets if each.kind in weighted for name in each.members]
        if given := parameters.pop(section, None):
            values = kinds.parse_numbers(given, " ".join(given.values).split())
            if len(values) != len(names):
                raise given.error(f"expected {len(names)} weights, not {len(values)}")
            weights.update(zip(names, values, strict=True))
    return weights
