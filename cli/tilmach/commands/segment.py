from typing import Annotated

import typer

from tilmach.commands.line_filter import LineResult, filter_lines
from tilmach.commands.options import Encoding, InputFile, Model
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.system import MORPHEME, STEM, WORD
from tilmach_common.model.vocabulary import source_key


def segment(
    model: Model,
    file: InputFile = None,
    granularity: Annotated[
        str, typer.Option(metavar="NAME", help="word, stem, morpheme, subword or character.")
    ] = "morpheme",
    encoding: Encoding = "",
) -> None:
    """Print the tokens that a decoder reads, a line for a line. Suffixes start with +."""
    from tilmach_decoder.moses.escapes import source_to_moses
    from tilmach_segmenter.segmenter import Segmenter
    from tilmach_segmenter.views import GRANULARITIES

    manifest = Manifest.load(model)
    usual = (WORD, STEM, MORPHEME, *manifest.granularities)
    offered = [name for name in GRANULARITIES if name in usual]
    if granularity not in offered:
        raise InvalidInputError(f"unknown granularity; choose from {', '.join(offered)}")
    segmenter = Segmenter.of_model(model)

    def segment_line(line: str) -> LineResult:
        try:
            limits.check_text(line)
        except InvalidInputError as error:
            return LineResult("", str(error))
        text = segmenter.segment_text(line, [granularity])
        tokens = (token for part in text.sentences for token in part.views[granularity].tokens)
        written = " ".join(source_to_moses(source_key(token)) for token in tokens)
        return LineResult(written, warnings=[notice.message for notice in text.notices])

    filter_lines(file, lambda lines: list(map(segment_line, lines.values())), encoding=encoding)
