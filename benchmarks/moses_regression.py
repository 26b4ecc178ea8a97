"""Runs the phrase-based cases of moses-smt/moses-regression-tests through `tilmach moses`.

A case is compared with its recorded truth. If the cases' shared language model is absent, any
English ARPA file stands in, and the comparison is with Moses, run on the same files. The XML cases
name a binary table but hold its text too. They are run on the text, and counted apart.
"""

import argparse
import math
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tilmach.serving.launch import TILMACH

SHARED_LM = "lm/europarl.en.srilm.gz"
TEXT_TABLE_CASES = "phrase.xml-markup"
TOLERANCE = 0.002  # the truths have three decimals
_NUMBER = re.compile(rb"(?<!\S)-?[0-9][0-9.e+-]*(?!\S)")


@dataclass(frozen=True)
class Output:
    lines: list[bytes]  # translations, or weights
    scores: list[float]  # of the best translations
    nbest: list[bytes]  # without the sentences' numbers


@dataclass(frozen=True)
class Peer:
    moses: Path
    stand_in: Path


class DecoderError(Exception):
    """A decoder refused the case, or failed on it."""


def decode(command: list[str], ini: str, source: Path) -> Output:
    with tempfile.TemporaryDirectory() as folder, source.open("rb") as lines:
        Path(folder, "moses.ini").write_text(ini, encoding="latin-1")
        arguments = [*command, "-f", "moses.ini", "-v", "1"]
        done = subprocess.run(arguments, stdin=lines, capture_output=True, cwd=folder, check=False)
        if done.returncode:
            raise DecoderError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        nbest = Path(folder, "nbest")
        entries = nbest.read_bytes().splitlines() if nbest.exists() else []
    return Output(
        done.stdout.splitlines(),
        list(map(float, re.findall(rb"total=(-?[0-9.]+)", done.stderr))),
        [entry.partition(b"|||")[2] for entry in entries],
    )


def read_truth(case: Path) -> Output:
    text = (case / "truth/results.txt").read_bytes()
    return Output(
        re.findall(rb"(?m)^(?:TRANSLATION|WEIGHT)_[0-9]+=(.*)", text),
        list(map(float, re.findall(rb"(?m)^SCORE_[0-9]+ *= *(\S+)", text))),
        re.findall(rb"(?m)^TRANSLATION_[0-9]+_NBEST_[0-9]+=(.*)", text),
    )


def same_line(ours: bytes, theirs: bytes) -> bool:
    """Whether the words are the same, and the numbers close."""
    if _NUMBER.sub(b"0", ours).split() != _NUMBER.sub(b"0", theirs).split():
        return False
    numbers = zip(_NUMBER.findall(ours), _NUMBER.findall(theirs), strict=True)
    return all(a == b or math.isclose(float(a), float(b), abs_tol=TOLERANCE) for a, b in numbers)


def same_total(ours: bytes, theirs: bytes) -> bool:
    """Of two n-best entries. Their words may differ, since ties have no order."""
    return same_line(ours.split(b"|||")[2], theirs.split(b"|||")[2])


def compare(ours: Output, theirs: Output) -> tuple[bool, str]:
    scores = zip(ours.scores, theirs.scores, strict=False)
    counts = {
        "lines": (sum(map(same_line, ours.lines, theirs.lines)), len(theirs.lines)),
        "scores": (sum(abs(a - b) <= TOLERANCE for a, b in scores), len(theirs.scores)),
        "n-best totals": (sum(map(same_total, ours.nbest, theirs.nbest)), len(theirs.nbest)),
    }
    agrees = len(ours.lines) == len(theirs.lines) and all(a == b for a, b in counts.values())
    return agrees, ", ".join(f"{a} of {b} {name}" for name, (a, b) in counts.items() if b)


def run_case(case: Path, root: Path, peer: Peer | None) -> tuple[str, str]:
    """The outcome, and its details."""
    folders = {"LM_PATH": root / "lm", "MODEL_PATH": root / "models", "TEST_PATH": case}
    ini = (case / "moses.ini").read_text(encoding="latin-1")
    for name, folder in folders.items():
        ini = ini.replace(f"${{{name}}}", str(folder))
    if not case.name.startswith(TEXT_TABLE_CASES):
        return run_config(ini, case, root, peer)
    ini = ini.replace("PhraseDictionaryBinary", "PhraseDictionaryMemory")
    ini = re.sub(r"(?m)^1(?= 0 0 \d+ \S+/phrase-table\s*$)", "0", ini)  # the old form
    outcome, details = run_config(ini, case, root, peer)
    return f"{outcome}, with its text table", details


def run_config(ini: str, case: Path, root: Path, peer: Peer | None) -> tuple[str, str]:
    if str(root / SHARED_LM) not in ini or (root / SHARED_LM).exists():
        peer = None
    if peer:
        ini = ini.replace(str(root / SHARED_LM), str(peer.stand_in))
    source = next(case.glob("to-translate*"))
    try:
        ours = decode([*TILMACH, "moses"], ini, source)
    except DecoderError as error:
        reason = str(error).replace(f"{root}/", "")
        return "files absent" if "cannot find" in reason else "refused", reason
    if not peer:
        agrees, details = compare(ours, read_truth(case))
        return "matches its truth" if agrees else "differs from its truth", details
    try:
        agrees, details = compare(ours, decode([str(peer.moses)], ini, source))
    except DecoderError as error:
        return "runs, not compared", f"Moses: {error}"
    return "matches Moses" if agrees else "differs from Moses", details


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of moses-regression-tests")
    parser.add_argument(
        "--peer", type=Path, nargs=2, metavar=("MOSES", "ARPA"), help="the program, and a stand-in"
    )
    parser.add_argument("--cases", default="phrase.*", help="a pattern for their names")
    arguments = parser.parse_args()
    root = arguments.checkout.resolve()
    peer = Peer(*map(Path.resolve, arguments.peer)) if arguments.peer else None
    outcomes: Counter[str] = Counter()
    print("| case | outcome | details |\n|---|---|---|")
    for case in sorted((root / "tests").glob(arguments.cases)):
        outcome, details = run_case(case, root, peer)
        outcomes[outcome] += 1
        print(f"| {case.name} | {outcome} | {details} |", flush=True)
    print()
    for outcome, count in outcomes.most_common():
        print(f"{outcome}: {count} of {outcomes.total()}")


if __name__ == "__main__":
    main()
