"""Reads a glossary: a term base, or a table of terms that is laid out as a corpus may be."""

import logging
from collections import Counter
from pathlib import Path

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.translator_pb2 import Term
from tilmach_formats.corpus import Corpus, by_reason, check_languages, read_corpus
from tilmach_formats.tables import read_table
from tilmach_formats.tbx import in_either_chinese

logger = logging.getLogger(__name__)


def read_glossary(path: Path, source: str, target: str, encoding: str = "") -> list[Term]:
    """Translations stay as they were typed. Entries that cannot be used are counted in the log."""
    is_term_base = path.suffix.lower() == ".tbx"
    if is_term_base:
        corpus = _read_term_base(path, source, target, encoding)
    else:
        corpus = Corpus(str(path), list(read_table(path, source, target, encoding)))
    check_languages(corpus, source, target)
    terms: dict[str, tuple[int, Term]] = {}
    left_out = Counter(corpus.left_out)
    for pair in corpus.pairs:
        text, translation = " ".join(pair.source.split()), pair.target.strip()
        if not text or not translation:
            left_out["with an empty side"] += 1
            continue
        try:
            limits.check_term(text, translation)
        except InvalidInputError as error:
            if not is_term_base:
                raise InvalidInputError(f"{path}, line {pair.line}: {error}") from None
            left_out["too long"] += 1  # an export is not the user's to mend
            continue
        term = Term(source=text, target=translation)
        first, earlier = terms.setdefault(text, (pair.line, term))
        if earlier.target != translation:
            raise InvalidInputError(
                f"{path}, line {pair.line}: line {first} translates the same term otherwise"
            )
    if reasons := by_reason(left_out):
        if not terms:
            raise InvalidInputError(f"{path} has no term with a translation: {reasons}")
        logger.warning("%s: terms left out: %s", path, reasons)
    return [term for _, term in terms.values()]


def _read_term_base(path: Path, source: str, target: str, encoding: str) -> Corpus:
    if not path.is_file():
        raise InvalidInputError(f"cannot read {path}: there is no such file")
    return in_either_chinese(lambda tag: read_corpus(path, source, tag, encoding), target)
