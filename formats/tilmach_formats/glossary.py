"""Reads and writes glossaries: term bases, and tables that are laid out as a corpus may be."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.translator_pb2 import Term
from tilmach_formats.corpus import TABLE_SUFFIXES, Corpus, by_reason, check_languages, read_corpus
from tilmach_formats.document import Upload
from tilmach_formats.tables import read_table
from tilmach_formats.tbx import in_either_chinese, tbx_pairs

GLOSSARY_SUFFIXES = (*TABLE_SUFFIXES, ".tbx")

# A spreadsheet would run a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+@-]")

logger = logging.getLogger(__name__)


def read_glossary(path: Path, source: str, target: str, encoding: str = "") -> list[Term]:
    """Translations stay as they were typed. Entries that cannot be used are counted in the log."""
    if _is_term_base(path.name):
        corpus = _read_term_base(path, source, target, encoding)
    else:
        corpus = Corpus(str(path), list(read_table(path, source, target, encoding)))
    terms, left_out = _terms(corpus, source, target)
    if reasons := by_reason(left_out):
        logger.warning("%s: terms left out: %s", path, reasons)
    return terms


def uploaded_glossary(upload: Upload) -> tuple[list[Term], Counter[str]]:
    """The terms, and the entries that cannot be used, counted by reason."""
    if Path(upload.name).suffix.lower() not in GLOSSARY_SUFFIXES:
        formats = " ".join(GLOSSARY_SUFFIXES)
        message = f"{upload.name}: a glossary is one of these kinds of file: {formats}"
        raise InvalidInputError(message, reason="glossary_kind", formats=formats)

    def term_base(target: str) -> Corpus:
        left_out: Counter[str] = Counter()
        pairs = list(tbx_pairs(upload._replace(target=target), left_out))
        return Corpus(upload.name, pairs, left_out)

    if _is_term_base(upload.name):
        corpus = in_either_chinese(term_base, upload.target)
    else:
        pairs = read_table(Path(upload.name), upload.source, upload.target, upload=upload)
        corpus = Corpus(upload.name, list(pairs))
    return _terms(corpus, upload.source, upload.target)


def glossary_as_csv(terms: Iterable[Term], source: str, target: str) -> bytes:
    """With the byte-order mark that Excel needs. Reading it gives the same terms."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow((source, target))
    for term in terms:
        cells = term.source, term.target
        writer.writerow(f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    return output.getvalue().encode("utf-8-sig")


def _is_term_base(name: str) -> bool:
    return name.lower().endswith(".tbx")


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _terms(corpus: Corpus, source: str, target: str) -> tuple[list[Term], Counter[str]]:
    path, is_term_base = corpus.name, _is_term_base(corpus.name)
    check_languages(corpus, source, target)
    terms: dict[str, tuple[int, Term]] = {}
    left_out = Counter(corpus.left_out)
    for pair in corpus.pairs:
        text = _unguarded(" ".join(pair.source.split()))
        translation = _unguarded(pair.target.strip())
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
                f"{path}, line {pair.line}: line {first} translates the same term otherwise",
                reason="term_twice",
                first=first,
                line=pair.line,
            )
    if not terms and (reasons := by_reason(left_out)):
        raise InvalidInputError(f"{path} has no term with a translation: {reasons}")
    return [term for _, term in terms.values()], +left_out


def _read_term_base(path: Path, source: str, target: str, encoding: str) -> Corpus:
    if not path.is_file():
        raise InvalidInputError(f"cannot read {path}: there is no such file")
    return in_either_chinese(lambda tag: read_corpus(path, source, tag, encoding), target)
