"""Trains each architecture on the Penn Treebank's words. Models that exist are used again."""

import argparse
import json
import subprocess
from pathlib import Path

import treebank

from harness import device_name, print_table
from tilmach.serving.launch import TILMACH
from tilmach_common.model.storage import read_json
from tilmach_lm.settings import Arch

TEST_TOKENS = 82_430  # with the ends of lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `lm train`.")
    parser.add_argument("--out", type=Path, required=True, help="where the models are kept")
    parser.add_argument("--archs", nargs="+", default=list(Arch), choices=list(map(str, Arch)))
    arguments, options = parser.parse_known_args()
    out, rows = arguments.out, []
    out.mkdir(parents=True, exist_ok=True)
    train, dev, test = files = [out / f"{part}.txt" for part in ("train", "valid", "test")]
    for file in files:
        file.write_text(treebank.penn[file.stem], encoding="utf-8")
    for arch in arguments.archs:
        model = out / arch
        if not model.exists():
            paths = f"--train={train}", f"--dev={dev}", f"--out={model}"
            subprocess.run(
                [*TILMACH, "lm", "train", f"--arch={arch}", *paths, *options], check=True
            )
        command = [*TILMACH, "lm", "evaluate", f"--model={model}", f"--test={test}", "--json"]
        result = json.loads(subprocess.check_output(command))
        if result["tokens"] != TEST_TOKENS:
            raise SystemExit(f"{result['tokens']} test tokens were scored, not {TEST_TOKENS}")
        history = read_json(model / "lm" / "history.json")
        figures = history["epochs"][-1], history["seconds"] / 60, result["perplexity"]
        rows.append([arch, *(f"{figure:.2f}" for figure in figures)])
    print(f"On {device_name()}\n")
    print_table(["model", "epochs", "minutes", "test perplexity"], rows)


if __name__ == "__main__":
    main()
