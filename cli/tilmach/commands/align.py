"""`tilmach align` makes a translation memory of a document and its translation."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tilmach.commands.options import Encoding
from tilmach.commands.output import write_file, write_standard_output
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.scripts import main_scripts
from tilmach_common.v1.common_pb2 import ModelRef

if TYPE_CHECKING:
    from tilmach_training.alignment.documents.sentences import SplitDocument

_QUOTED_CHARACTERS = 40
_LONG_GAP = 10  # sentences in a row; the summary says where so many were left out
_MOST_GAPS = 5

Code = Annotated[str, typer.Option(metavar="CODE", help="Its language; needed without --model.")]


def align(
    source_file: Annotated[Path, typer.Argument(metavar="SOURCE", help="A document.")],
    target_file: Annotated[Path, typer.Argument(metavar="TARGET", help="Its translation.")],
    *,
    source: Code = "",
    target: Code = "",
    model: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Use this model's lexicon too.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The TMX file. Standard output if absent.")
    ] = None,
    encoding: Encoding = "",
) -> None:
    """Pair the sentences of a document and its translation, as TMX. Doubtful pairs are left out."""
    from tilmach_formats.pairs import Pair
    from tilmach_formats.tmx import Unit, write_tmx
    from tilmach_training.alignment.documents.aligner import align_documents

    languages = _languages(source, target, model)
    _check_files(source_file, target_file, out)
    original = _read(source_file, languages[0], encoding)
    translation = _read(target_file, languages[1], encoding)
    _check_order(original, translation)
    lexicon = None
    if model:
        from tilmach_training.alignment.documents.model_lexicon import ModelLexicon

        lexicon = ModelLexicon(model)
    beads = align_documents(original, translation, lexicon)
    if not beads:
        advice = "" if model else ". If it is a short or free one, --model may find its pairs."
        raise InvalidInputError(
            f"{target_file} does not seem to be a translation of {source_file}{advice}"
        )
    pairs = (
        Pair(0, original.text(bead.source), translation.text(bead.target), is_aligned=True)
        for bead in beads
    )
    memory = write_tmx(Unit(languages[0].tag, languages[1].tag, pair) for pair in pairs)
    if out:
        write_file(out, memory)
    else:
        write_standard_output(memory)
    say(f"Pairs kept: {len(beads):,}")
    shares = (
        _sum_up(source_file, original, [bead.source for bead in beads]),
        _sum_up(target_file, translation, [bead.target for bead in beads]),
    )
    if max(shares) < 0.5:
        say("Most of both documents was left out. Check that one is a translation of the other.")


def _languages(source: str, target: str, model: Path | None) -> tuple[Language, Language]:
    if model:
        manifest = Manifest.load(model)
        manifest.check_ref(ModelRef(source_language=source, target_language=target))
        source, target = manifest.source_language, manifest.target_language
    if not source or not target:
        raise InvalidInputError("give --source and --target, or --model")
    languages = get_language(source), get_language(target)
    if languages[0].tag == languages[1].tag:
        raise InvalidInputError(f"--source and --target are both {languages[0].tag}")
    return languages


def _check_files(source: Path, target: Path, out: Path | None) -> None:
    if source.samefile(target):
        raise InvalidInputError(f"{source} is given as both the document and its translation")
    if out and out.exists() and (out.samefile(source) or out.samefile(target)):
        raise InvalidInputError(f"{out} is one of the documents, and would be lost")


def _read(path: Path, language: Language, encoding: str) -> "SplitDocument":
    from tilmach.commands.translate_lines import check_plain_text
    from tilmach_formats.bilingual.readers import PAIR_READERS
    from tilmach_formats.document import UnknownFormatError
    from tilmach_formats.registry import FORMATS
    from tilmach_training.alignment.documents.sentences import read_document

    if path.suffix.lower() not in FORMATS.keys() | PAIR_READERS.keys():
        try:
            check_plain_text(path, language.tag)
        except UnknownFormatError:
            raise InvalidInputError(
                f"{path} is not named as a kind of file that can be read, or as {language.tag} "
                "text. Save it as .txt or .docx, or check the order of the documents."
            ) from None
    return read_document(path, language, encoding)


def _check_order(source: "SplitDocument", target: "SplitDocument") -> None:
    """Swapped documents would align well, and every pair would have the wrong languages."""
    source_scripts, target_scripts = (
        set(main_scripts("".join(document.sentences))) for document in (source, target)
    )
    for language, own, other in (
        (source.language, source_scripts, target_scripts),
        (target.language, target_scripts, source_scripts),
    ):
        if own.isdisjoint(language.scripts) and not other.isdisjoint(language.scripts):
            raise InvalidInputError(
                f"the documents seem to be the other way round; give the {source.language.tag} "
                "one first"
            )


def _sum_up(path: Path, document: "SplitDocument", paired: Sequence[range]) -> float:
    """Says what was left out, and returns the share of the sentences that was kept."""
    total, kept = len(document.sentences), sum(map(len, paired))
    say(f"{path}: {total - kept:,} of {total:,} sentences left out, as untranslated or doubtful")
    starts, stops = [0, *(each.stop for each in paired)], [*(each.start for each in paired), total]
    gaps = [gap for gap in map(range, starts, stops) if len(gap) >= _LONG_GAP]
    for gap in sorted(gaps, key=len, reverse=True)[:_MOST_GAPS]:
        opening = document.sentences[gap.start][:_QUOTED_CHARACTERS]
        say(f"  {len(gap):,} in a row from sentence {gap.start + 1:,}: {opening}")
    for reason, count in document.skipped_texts.items():
        say(f"  texts not read, {reason}: {count:,}")
    return kept / total
