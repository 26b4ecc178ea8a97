"""Converts a whole system between Moses's files and ours."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import IO

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.storage import read_typed, write_json
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.ngram.language_model import BackoffModel, LanguageModel, read_ngrams
from tilmach_decoder import decoder
from tilmach_decoder.lm_combination import LmCombination
from tilmach_decoder.moses import feature_sets as kinds
from tilmach_decoder.moses.arpa import arpa_lines, read_arpa
from tilmach_decoder.moses.byte_text import to_bytes
from tilmach_decoder.moses.config import ModelConfig
from tilmach_decoder.moses.decoding_paths import merge_tables
from tilmach_decoder.moses.escapes import source_from_moses, unescape
from tilmach_decoder.moses.language_models import is_kenlm, read_combination
from tilmach_decoder.moses.table_limit import TargetScorer
from tilmach_decoder.moses.tables import TableReader, table_lines
from tilmach_decoder.phrase_table import PhraseTable

SYSTEM = "moses"
_PHRASES, _REORDERING, _ARPA = "phrase-table.gz", "reordering-table.gz", "lm.arpa.gz"
_DEFAULT_MAX_PHRASE_LENGTH = 20  # as in Moses
_SCORE_COUNTS_FILE = "score_counts.json"


class TextModel:
    """A Moses model read into memory, with its tokens as the files spell them."""

    def __init__(self, config: ModelConfig, max_phrase_length: int | None) -> None:
        self.stored_lm: BackoffModel | LmCombination
        self.lm: LanguageModel | LmCombination
        match config.language_models:
            # The search is fastest with one model in our own form.
            case [only] if not only.counts_unknown and not is_kenlm(only):
                self.stored_lm, targets = read_arpa(only)
                self.lm = LanguageModel(targets, self.stored_lm.open())
            case several:
                self.lm = self.stored_lm = read_combination(several)
        reader = TableReader(self.lm.vocabulary)
        tables = [reader.read(table.path, len(table.features)) for table in config.tables]
        pairs = tables[0]
        if config.merges_tables:
            scores = TargetScorer(self.lm, config.weights).scores(reader.target_phrases.sentences())
            pairs = merge_tables(tables, config, scores, reader.source_phrases.sentences().lengths)
        table = reader.build(pairs, config.reordering)
        self.table = table.up_to(max_phrase_length or _DEFAULT_MAX_PHRASE_LENGTH)
        self.sources = reader.sources

    def decoder(self, settings: decoder.DecoderSettings) -> decoder.Decoder:
        return decoder.Decoder(SYSTEM, self.sources, self.table.open(), self.lm, settings)


class ImportedModel:
    """A Moses model with its tokens as text, which is what our files and the service hold."""

    def __init__(self, model: TextModel, config: ModelConfig, encoding: str) -> None:
        self._model = model
        self._score_counts = [len(table.features) for table in config.tables]
        self.undecodable = 0  # tokens, in which each byte that is not text is now written as \xNN
        self._sources = self._as_text(model.sources, source_from_moses, encoding)
        self._targets = self._as_text(model.lm.vocabulary, unescape, encoding)

    def save_language_model(self, folder: Path) -> None:
        self._model.stored_lm.save(folder, self._targets)

    def save_table(self, folder: Path) -> None:
        decoder.save_table(folder, self._model.table, self._sources)
        write_json(folder / _SCORE_COUNTS_FILE, self._score_counts)

    def _as_text(
        self, vocabulary: Vocabulary, respell: Callable[[str], str], encoding: str
    ) -> Vocabulary:
        """Decodes, and removes Moses's escapes. Two spellings cannot share a number."""
        spellings: dict[str, str] = {}
        undecodable = 0
        for token in vocabulary.tokens:
            text = to_bytes(token).decode(encoding, "backslashreplace")
            undecodable += text.count("\\x") > token.count("\\x")
            if (other := spellings.setdefault(respell(text), token)) != token:
                raise InvalidInputError(
                    f"the model has both {other} and {token}, which are one token once unescaped. "
                    "`tilmach moses -f` can still decode with it."
                )
        # A few damaged tokens are usual in a large model, but most mean another encoding.
        if 2 * undecodable > sum(not token.isascii() for token in vocabulary.tokens):
            raise InvalidInputError(
                f"the model's tokens are not {encoding.upper()}. Name their encoding, as in "
                "--encoding latin-1."
            )
        self.undecodable += undecodable
        return Vocabulary(spellings)


def score_counts(model: Path, system: str) -> list[int]:
    """How many scores each table of an imported model had. Empty for any other model."""
    path = model / decoder.table_folder(system) / _SCORE_COUNTS_FILE
    return read_typed(path, list[int]) if path.exists() else []


def export(model: Path, system: str, out: Path) -> None:
    """Writes files that Moses and Moses2 load when they are run in `out`."""
    loaded = decoder.Decoder.load(model, system)
    if isinstance(loaded.lm, LmCombination):
        raise InvalidInputError(
            "only a system with one language model, imported from ARPA, can be exported. "
            "Use the Moses files that this one came from."
        )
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
    if search.final_jump:
        sections["early-distortion-cost"] = "true"
    return "\n".join(f"[{name}]\n{value}\n" for name, value in sections.items())
