"""Reads a glossary: a table of terms, laid out as a corpus may be."""

from pathlib import Path

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.translator_pb2 import Term
from tilmach_formats.corpus import Corpus, check_languages
from tilmach_formats.tables import read_table


def read_glossary(path: Path, source: str, target: str) -> list[Term]:
    target = target.partition("-")[0]  # either kind of Chinese
    rows = list(read_table(path, source, target))
    check_languages(Corpus(str(path), rows), source, target)
    terms: dict[str, tuple[int, Term]] = {}
    for line, *sides in (row[:3] for row in rows):
        term = Term(source=" ".join(sides[0].split()), target=sides[1].strip())
        first, earlier = terms.setdefault(term.source.lower(), (line, term))
        try:
            limits.check_term(term.source, term.target)
            if earlier.target != term.target:
                raise InvalidInputError(f"line {first} translates the same term otherwise")
        except InvalidInputError as error:
            raise InvalidInputError(f"{path}, line {line}: {error}") from None
    return [term for _, term in terms.values()]
