from typing import Annotated

import typer

from tilmach.commands.line_filter import LineResult, filter_lines
from tilmach.commands.options import EmbeddedModel, InputFile, ServerAddress, open_translator
from tilmach_common.manifest import COMBINED
from tilmach_common.v1.translator_pb2 import Translation


def translate(
    file: InputFile = None,
    model: EmbeddedModel = None,
    server: ServerAddress = None,
    system: Annotated[
        str, typer.Option(metavar="NAME", help="word, stem, morpheme, or their vote.")
    ] = COMBINED,
) -> None:
    """Translate text, a line for a line."""
    with open_translator(model, server) as translator:

        def translate_lines(lines: dict[int, str]) -> list[LineResult]:
            return list(map(_result, translator.translate_batch(lines.values(), system=system)))

        filter_lines(file, translate_lines)


def _result(translation: Translation) -> LineResult:
    warnings = [notice.message for notice in translation.notices]
    if translation.missing_services:
        warnings.append(f"translated without {', '.join(translation.missing_services)}")
    return LineResult(translation.text, translation.status.message, warnings)
