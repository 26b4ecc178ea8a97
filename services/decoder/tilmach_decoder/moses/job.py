"""What a Moses command line asks for: a model, its weights and the options."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest
from tilmach_decoder.decoder import (
    Decoder,
    DecoderSettings,
    SearchSettings,
    check_for_moses,
    settings_folder,
    table_folder,
)
from tilmach_decoder.moses import feature_sets as kinds
from tilmach_decoder.moses.config import ModelConfig, take_model
from tilmach_decoder.moses.conversion import TextModel, score_counts
from tilmach_decoder.moses.ini import Parameters, parse_flags, read_ini
from tilmach_decoder.moses.options import RunOptions, check_structure, take_options
from tilmach_decoder.moses.runner import MosesRunner
from tilmach_decoder.phrase_table import PhraseTable


def read_config(ini: Path, flags: Parameters) -> tuple[ModelConfig, RunOptions]:
    parameters = read_ini(ini) | flags
    check_structure(parameters)
    config = take_model(parameters, ini)
    _overwrite_weights(parameters, config.sets, config.weights)
    # Tables that are merged are limited first, each by its own limit.
    table_limit = 0 if config.merges_tables else config.tables[0].limit
    # Moses searches the full stacks, and reorders without limit, unless it is told otherwise.
    defaults = SearchSettings(pop_limit=0, distortion_limit=-1, table_limit=table_limit)
    return config, take_options(parameters, defaults)


@dataclass(frozen=True)
class Job:
    """One run of `tilmach moses`."""

    model: ModelConfig | tuple[Path, str]  # Moses's files, or a system of one of our models
    sets: Sequence[kinds.FeatureSet]
    weights: dict[str, float]
    options: RunOptions

    @classmethod
    def from_arguments(cls, arguments: Sequence[str]) -> "Job":
        flags = parse_flags(arguments)
        ini, folder = _take_one(flags, "config"), _take_one(flags, "model")
        if ini and not folder:
            config, options = read_config(Path(ini), flags)
            return cls(config, config.sets, config.weights, options)
        if ini or not folder:
            raise InvalidInputError("give either -f moses.ini or --model FOLDER")
        model = Path(folder)
        system = _take_one(flags, "system") or next(iter(Manifest.load(model).systems))
        check_for_moses(model, system)
        settings = DecoderSettings.load(model / settings_folder(system))
        sets = kinds.all_sets(settings.weights, score_counts(model, system))
        check_structure(flags)
        _overwrite_weights(flags, sets, settings.weights)
        return cls((model, system), sets, settings.weights, take_options(flags, settings.search))

    @property
    def reads_bytes(self) -> bool:
        """Whether tokens are bytes, as in Moses's files, and not text, as in ours."""
        return isinstance(self.model, ModelConfig)

    def weight_lines(self) -> list[str]:
        return [
            f"{each.name} UNTUNEABLE"
            if each.kind == kinds.UNKNOWN
            else kinds.format_weights(each, self.weights)
            for each in self.sets
        ]

    def load(self) -> MosesRunner:
        settings = DecoderSettings(self.weights, self.options.search)
        longest = self.options.max_phrase_length
        if isinstance(self.model, ModelConfig):
            model = TextModel(self.model, longest)
            decoder, table = model.decoder(settings), model.table
        else:
            folder, system = self.model
            decoder = Decoder.load(folder, system, settings)
            table = PhraseTable.load(folder / table_folder(system))
            if longest:
                table = table.up_to(longest)
                decoder = replace(decoder, table=table.open())
        return MosesRunner(decoder, table, self.sets, self.options, escaped=self.reads_bytes)


def _take_one(flags: Parameters, name: str) -> str | None:
    flag = flags.pop(name, None)
    if flag and len(flag.values) != 1:
        raise flag.error("expected one value")
    return flag.values[0] if flag else None


def _overwrite_weights(
    parameters: Parameters, sets: Sequence[kinds.FeatureSet], weights: dict[str, float]
) -> None:
    if given := parameters.pop("weight-overwrite", None):
        weights.update(kinds.parse_weights(given, sets))
