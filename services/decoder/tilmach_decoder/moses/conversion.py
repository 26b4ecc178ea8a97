"""Converts a whole system between Moses's files and ours."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import IO

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.ngram.language_model import LanguageModel, read_ngrams
from tilmach_decoder import decoder
from tilmach_decoder.moses import feature_sets as kinds
from tilmach_decoder.moses.arpa import arpa_lines, read_arpa
from tilmach_decoder.moses.config import ModelConfig
from tilmach_decoder.moses.escapes import source_from_moses, unescape
from tilmach_decoder.moses.tables import read_tables, table_lines
from tilmach_decoder.phrase_table import PhraseTable

SYSTEM = "moses"
_PHRASES, _REORDERING, _ARPA = "phrase-table.gz", "reordering-table.gz", "lm.arpa.gz"


class TextModel:
    """A Moses model read into memory, with its tokens as the files spell them."""

    def __init__(self, config: ModelConfig) -> None:
        self.lm, self.targets = read_arpa(config.paths[kinds.LANGUAGE_MODEL], config.lm_order)
        self.table, self.sources = read_tables(
            config.paths[kinds.TRANSLATION],
            config.score_count,
            config.paths.get(kinds.REORDERING),
            self.targets,
        )

    def decoder(self, settings: decoder.DecoderSettings) -> decoder.Decoder:
        lm = LanguageModel(self.targets, self.lm.open())
        return decoder.Decoder(SYSTEM, self.sources, self.table.open(), lm, settings)

    def save_language_model(self, folder: Path) -> None:
        self.lm.save(folder, _respelled(self.targets, unescape))

    def save_table(self, folder: Path) -> None:
        decoder.save_table(folder, self.table, _respelled(self.sources, source_from_moses))


def _respelled(vocabulary: Vocabulary, respell: Callable[[str], str]) -> Vocabulary:
    """Removes Moses's escapes. Two spellings of one token cannot share a number."""
    spellings: dict[str, str] = {}
    for token in vocabulary.tokens:
        if (other := spellings.setdefault(respell(token), token)) != token:
            raise InvalidInputError(
                f"the model has both {other} and {token}, which are one token once unescaped. "
                "`tilmach moses -f` can still decode with it."
            )
    return Vocabulary(spellings)


def export(model: Path, system: str, out: Path) -> None:
    """Writes files that Moses and Moses2 load when they are run in `out`."""
    loaded = decoder.Decoder.load(model, system)
    table = PhraseTable.load(model / decoder.table_folder(system))
    with _create(out / _PHRASES) as phrases, _create(out / _REORDERING) as reorderings:
        for first, second in table_lines(table, loaded.source_vocabulary, loaded.lm.vocabulary):
            phrases.write(first + "\n")
            reorderings.write(second + "\n")
    levels = read_ngrams(model / decoder.LANGUAGE_MODEL_FOLDER)
    with _create(out / _ARPA) as arpa:
        arpa.writelines(line + "\n" for line in arpa_lines(levels, loaded.lm.vocabulary))
    ini = _ini(loaded.settings, loaded.table.score_count, len(levels))
    (out / "moses.ini").write_text(ini, encoding="utf-8")


def _create(path: Path) -> IO[str]:
    return gzip.open(path, "wt", compresslevel=2, encoding="utf-8", newline="\n")


def _ini(settings: decoder.DecoderSettings, score_count: int, order: int) -> str:
    search, factors = settings.search_options(), "input-factor=0 output-factor=0"
    features = [
        *(kinds.UNKNOWN, kinds.WORDS, kinds.PHRASES),
        f"PhraseDictionaryMemory name=TranslationModel0 num-features={score_count} "
        f"path={_PHRASES} {factors} table-limit={search.table_limit}",
        "LexicalReordering name=LexicalReordering0 num-features=6 "
        f"type=wbe-msd-bidirectional-fe-allff path={_REORDERING} {factors}",
        kinds.DISTORTION,
        f"KENLM name=LM0 factor=0 path={_ARPA} order={order}",
    ]
    sets = kinds.all_sets(settings.weights)
    sections = {
        "input-factors": "0",
        "mapping": "0 T 0",
        "distortion-limit": search.distortion_limit,
        "stack": search.stack_size,
        "search-algorithm": int(search.pop_limit > 0),
        "cube-pruning-pop-limit": search.pop_limit or 1000,
        "feature": "\n".join(features),
        "weight": "\n".join(kinds.format_weights(each, settings.weights, 9) for each in sets),
    }
    return "\n".join(f"[{name}]\n{value}\n" for name, value in sections.items())
