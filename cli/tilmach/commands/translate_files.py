"""Translates a document, or every document of a folder, and says what became of each."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import typer

from tilmach.commands.output import write_file, write_standard_output
from tilmach.commands.recognizing import FileRecognizer
from tilmach_common import limits
from tilmach_common.console import StepProgress, progress_bar, say
from tilmach_common.errors import InvalidInputError, UnsupportedError
from tilmach_common.media import PICTURE_SUFFIXES, RECOGNIZED_SUFFIXES
from tilmach_common.rpc.warnings import kind_name
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_common.v1.translator_pb2 import (
    FORMAT_HTML,
    WARNING_KIND_MISSING_SERVICE,
    Translation,
    Warning,
)
from tilmach_formats.document import Document, UnknownFormatError, Upload
from tilmach_formats.registry import FORMATS, KINDS, open_document
from tilmach_formats.summary import Summary

_MOST_NAMED = 20  # files in one line of the summary


@dataclass
class FileTranslator:
    """The settings of one run over files."""

    translate: Callable[..., list[Translation]]  # as Translator.translate_batch
    languages: ModelRef
    recognizer: FileRecognizer
    subtitles: str  # the suffix that a recording's translation gets, without its dot
    encoding: str = ""
    min_quality: float = 0

    def file(self, path: Path, document: Document, out: Path | None) -> None:
        """Writes to standard output if there is no `out`."""
        document.check_min_quality(self.min_quality)
        with progress_bar(path.name) as progress:
            data, summary = self._translate(path, document, progress)
        if out:
            write_file(out, data)
        else:
            write_standard_output(data)
        say(f"{path}: {summary}")

    def folder(self, folder: Path, out: Path) -> None:
        """A file that is already in `out` is left as it is, so a second run finishes the first."""
        total, translated = Summary(), 0
        existing, unknown, unread, illustrations, failed = [], [], [], [], []

        def fail(error: OSError) -> None:
            say(f"error: {error.filename}: {error.strerror}")
            failed.append(Path(error.filename).relative_to(folder))

        names = list(_files(folder, leaving=out, on_error=fail))
        is_of_scans = not any(name.suffix.lower() in FORMATS for name in names)
        for number, name in enumerate(names, 1):
            written = self._translated_name(name)
            if not written or not (folder / name).is_file():
                unknown.append(name)
            elif written != name and name.suffix.lower() != ".pdf" and not is_of_scans:
                illustrations.append(name)
            elif (out / written).exists():
                existing.append(name)
            else:
                try:
                    total.add(self._member(folder / name, out / written, f"{number}/{len(names)}"))
                    translated += 1
                except UnknownFormatError:
                    unknown.append(name)
                except UnsupportedError as error:
                    say(f"warning: {error}")
                    unread.append(name)
                except (InvalidInputError, OSError) as error:
                    say(f"error: {_reason(error, folder / name)}")
                    failed.append(name)
        say(f"{folder}: {translated:,} of {len(names):,} files written to {out}: {total}")
        _name_files(f"already in {out}, and left as they are", existing)
        _name_files("of no kind that is translated, and not copied", unknown)
        _name_files("taken for illustrations of the documents, and not copied", illustrations)
        if illustrations:
            say("To have those read, put them in a folder of their own.")
        _name_files("not read", unread)
        _name_files("failed", failed)
        if failed:
            raise typer.Exit(1)
        if not translated and not existing:
            raise InvalidInputError(f"{folder} has no file to translate, of these kinds: {KINDS}")

    def _translated_name(self, name: Path) -> Path | None:
        """None for a file that is not translated. A scan keeps its suffix, so no two collide."""
        suffix = name.suffix.lower()
        if suffix in RECOGNIZED_SUFFIXES:
            added = "txt" if suffix in PICTURE_SUFFIXES else self.subtitles
            return name.with_name(f"{name.name}.{added}")
        return name if suffix in FORMATS else None

    def _member(self, path: Path, out: Path, position: str) -> Summary:
        if path.suffix.lower() in FORMATS:
            document = read_document(path, self.languages, self.encoding)
        else:
            document = self.recognizer.read(path).document(out.suffix)
        with progress_bar(f"{position} {path.name}") as progress:
            data, summary = self._translate(path, document, progress)
        out.parent.mkdir(parents=True, exist_ok=True)
        write_file(out, data)
        say(f"{path}: {summary}")
        return summary

    def _translate(
        self, path: Path, document: Document, progress: StepProgress
    ) -> tuple[bytes, Summary]:
        translations: list[Translation] = []
        total = len(document.segments)
        for batch in limits.in_batches(document.segments):
            done = len(translations)
            progress.report(done, total, f"{done:,} of {total:,} segments")
            translations += self.translate(
                batch,
                contexts=document.contexts[done : done + len(batch)],
                html=document.format == FORMAT_HTML,
            )
        min_quality = self.min_quality if document.is_bilingual else 0
        data = document.write(translations, min_quality)
        for remark in dict.fromkeys(remark for each in translations for remark in remarks(each)):
            say(f"warning: {path}: {remark}")
        written = [translations[index] for index in document.kept(translations, min_quality)]
        if kinds := Counter(kind_name(w) for each in written for w in about_words(each)):
            counts = ", ".join(f"{kind.replace('_', ' ')} {n:,}" for kind, n in kinds.most_common())
            doubtful = sum(bool(about_words(each)) for each in written)
            say(f"warning: {path}: {doubtful:,} of {len(written):,} segments need a look: {counts}")
        return data, Summary.of(document, translations, min_quality)


def read_document(path: Path, languages: ModelRef, encoding: str, suffix: str = "") -> Document:
    """`suffix` overrules the file's own."""
    with path.open("rb") as stream:
        data = stream.read(limits.MAX_FILE_BYTES + 1)
    source, target = languages.source_language, languages.target_language
    return open_document(Upload(str(path), data, source, target, encoding), suffix)


def about_words(translation: Translation) -> list[Warning]:
    return [w for w in translation.warnings if w.kind != WARNING_KIND_MISSING_SERVICE]


def remarks(translation: Translation) -> Iterable[str]:
    yield from (notice.message for notice in translation.notices)
    if translation.missing_services:
        yield f"translated without {', '.join(translation.missing_services)}"


def _files(folder: Path, *, leaving: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Their names within the folder. A link to a folder is listed, but not followed."""
    for parent, folders, files in os.walk(folder, onerror=on_error):
        # Hidden files are tools' own, such as .git, and ~$ marks a lock of Office's.
        shown = [name for name in (*files, *folders) if not name.startswith((".", "~$"))]
        paths = sorted(Path(parent, name) for name in shown)
        inner = [path for path in paths if path.is_dir() and not path.is_symlink()]
        folders[:] = [path.name for path in inner if path.resolve() != leaving.resolve()]
        yield from (path.relative_to(folder) for path in paths if path not in inner)


def _reason(error: Exception, path: Path) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or path}: {error.strerror}"
    return str(error) if str(error).startswith(str(path)) else f"{path}: {error}"


def _name_files(what: str, names: list[Path]) -> None:
    if not names:
        return
    listed = ", ".join(map(str, names[:_MOST_NAMED]))
    if more := Counter(name.suffix or "no suffix" for name in names[_MOST_NAMED:]):
        listed += ", and " + ", ".join(f"{n:,} more ({suffix})" for suffix, n in more.most_common())
    say(f"{what} ({len(names):,}): {listed}")
