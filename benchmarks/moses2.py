"""Gives Moses2 one of our systems in its fastest form: a probing table with the reordering
scores inside and its cache filled, and a binary language model."""

import argparse
import gzip
import re
import subprocess
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from harness import corpus, model_options
from tilmach.serving.launch import TILMACH
from tilmach_common.model.manifest import Manifest


def peer_options(parser: argparse.ArgumentParser) -> None:
    model_options(parser)
    parser.add_argument(
        "--moses", type=Path, required=True, help="holds moses2, CreateProbingPT and build_binary"
    )
    parser.add_argument("--work", type=Path, required=True, help="keeps the converted models")
    parser.add_argument("--sentences", type=int, default=1000, help="of the test set")


def test_sentences(arguments: argparse.Namespace) -> bytes:
    language = Manifest.load(arguments.model).source_language
    with corpus(arguments.data, language, f"test.{language}").open("rb") as lines:
        return b"".join(islice(lines, arguments.sentences))


@dataclass(frozen=True)
class PeerSystem:
    command: list[str]
    tokens: Path  # the test sentences as the decoders read them

    @classmethod
    def prepare(cls, arguments: argparse.Namespace, system: str) -> "PeerSystem":
        manifest = Manifest.load(arguments.model)
        folder = (arguments.work / f"{manifest.model_id}-{system}").resolve()
        model = f"--model={arguments.model}"
        if not (folder / "moses.ini").exists():
            subprocess.run(
                [*TILMACH, "export", model, f"--system={system}", f"--out={folder}"], check=True
            )
        if not (folder / "fast.ini").exists():
            _binarise(folder, arguments.moses)
        segment = [*TILMACH, "segment", model, f"--granularity={manifest.systems[system].reads}"]
        tokens = subprocess.run(
            segment, input=test_sentences(arguments), capture_output=True, check=True
        )
        (folder / "input").write_bytes(tokens.stdout)
        return cls(
            [str(arguments.moses / "moses2"), "-f", str(folder / "fast.ini")], folder / "input"
        )


def _binarise(folder: Path, binaries: Path) -> None:
    merged, table, lm = folder / "merged", folder / "probing", folder / "lm.binary"
    with (
        gzip.open(folder / "phrase-table.gz") as phrases,
        gzip.open(folder / "reordering-table.gz") as reorderings,
        merged.open("wb") as out,
    ):
        pairs = zip(phrases, reorderings, strict=True)
        for _, group in groupby(pairs, lambda lines: lines[0].partition(b" ||| ")[0]):
            rows = list(group)
            # Moses2 caches the source phrases with the highest counts. Exported tables have none,
            # so the number of translations stands in: those cost the most to look up.
            for phrase, reordering in rows:
                scores = reordering.rstrip().rpartition(b" ||| ")[2]
                out.write(
                    b"%s ||| 1 %d 1 ||| ||| {{LexRO %s}}\n" % (phrase[:-1], len(rows), scores)
                )
    ini = (folder / "moses.ini").read_text(encoding="utf-8")
    score_count = re.findall(r"PhraseDictionaryMemory.* num-features=(\d+)", ini)[0]
    create = [f"--input-pt={merged}", f"--output-dir={table}", f"--num-scores={score_count}"]
    for command in (
        [str(binaries / "CreateProbingPT"), *create, "--num-lex-scores=6", "--log-prob"],
        [str(binaries / "build_binary"), str(folder / "lm.arpa.gz"), str(lm)],
    ):
        subprocess.run(command, check=True, capture_output=True)
    merged.unlink()
    for old, new in (
        ("PhraseDictionaryMemory", "ProbingPT"),
        ("path=phrase-table.gz", f"path={table}"),
        ("path=reordering-table.gz", "property-index=0"),
        ("path=lm.arpa.gz", f"path={lm}"),
    ):
        ini = ini.replace(old, new)
    (folder / "fast.ini").write_text(ini, encoding="utf-8")
