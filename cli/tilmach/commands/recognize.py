"""`tilmach recognize` reads a scan or a recording, and `tilmach dictate` a microphone."""

import os
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.options import (
    EmbeddedModel,
    MemoryName,
    ServerAddress,
    Source,
    Target,
    open_translator,
    served_languages,
)
from tilmach.commands.output import check_new_file, write_file, write_standard_output
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError, check_status

_PART_BYTES = 3_200  # a tenth of a second, at the usual rate


class Subtitles(StrEnum):
    """The ways to write what a recording says."""

    SRT = "srt"
    VTT = "vtt"
    TXT = "txt"


SubtitlesOption = Annotated[
    Subtitles | None,
    typer.Option(
        case_sensitive=False, help="For a recording. By the suffix of --out if absent, or else srt."
    ),
]
_Glossary = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Terms that the speaker may use.")
]


def recognize(
    file: Annotated[
        Path,
        typer.Argument(help="PNG, JPEG, TIFF or PDF; or a WAV, FLAC, Ogg, Opus or MP3 recording."),
    ],
    model: EmbeddedModel = None,
    server: ServerAddress = None,
    source: Source = "",
    target: Target = "",
    glossary: _Glossary = None,
    memory_name: MemoryName = "",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file, in place of standard output.")
    ] = None,
    subtitles: SubtitlesOption = None,
) -> None:
    """Print the text of a scan or a PDF file, a paragraph a line, or a recording's subtitles."""
    from tilmach.commands.recognizing import FileRecognizer, output_suffix, read_terms, spoken_terms

    if out:
        check_new_file(out)
    suffix = output_suffix(file, out, subtitles)
    served = served_languages(model, server, source, target)
    terms = spoken_terms(read_terms(glossary, served))
    recognizer = FileRecognizer(model, server, served, memory_name, terms)
    data = recognizer.read(file).document(suffix).serialise()
    if out:
        write_file(out, data)
    else:
        write_standard_output(data)


def dictate(
    model: EmbeddedModel = None,
    server: ServerAddress = None,
    source: Source = "",
    target: Target = "",
    glossary: _Glossary = None,
    memory_name: MemoryName = "",
    rate: Annotated[int, typer.Option(min=1, metavar="HZ", help="Of the sound.")] = 16_000,
    translate: Annotated[
        bool, typer.Option("--translate", help="Add a tab and the translation to each line.")
    ] = False,
) -> None:
    """Print what is said after the wake word. Standard input is a microphone's raw sound.

    For example: arecord -q -t raw -f S16_LE -r 16000 | tilmach dictate --model model
    """
    from tilmach.commands.recognizing import read_terms, spoken_terms

    if sys.stdin is None or sys.stdin.isatty():
        raise InvalidInputError("pipe sound into this command: one channel of 16-bit samples")
    terms = spoken_terms(read_terms(glossary, served_languages(model, server, source, target)))
    with open_translator(model, server, source, target, memory_name) as translator:
        was_awake = None
        for reply in translator.dictate(_sound(), sample_rate=rate, terms=terms):
            for cue in reply.cues:
                line = cue.text
                if translate:
                    [translation] = translator.translate_batch([line], glossary=terms)
                    check_status(translation.status)
                    line += f"\t{translation.text}"
                write_standard_output(f"{line}\n".encode())
            if reply.awake != was_awake:
                say("Listening." if reply.awake else "Waiting for the wake word.")
            was_awake = reply.awake


def _sound() -> Iterator[bytes]:
    # Not through sys.stdin, whose lock a waiting thread would hold when Python exits.
    while part := os.read(sys.stdin.fileno(), _PART_BYTES):
        yield part
