"""Starts the services on the demo model, translates held-out sentences, and scores them."""

import subprocess
import sys
from pathlib import Path

import tilmach
from tilmach.serving.launch import TILMACH, running_server

SHOWN = 5


def show_examples(address: str, folder: Path) -> None:
    sources, references = (
        (folder / f"test.{tag}").read_text(encoding="utf-8").splitlines() for tag in ("ug", "zh")
    )
    pairs = [
        pair for pair in zip(sources, references, strict=True) if 4 <= len(pair[0].split()) <= 9
    ]
    with tilmach.connect(address) as translator:
        for source, reference in pairs[:SHOWN]:
            [result] = translator.translate_batch([source], include_systems=True)
            rows = {"source": source, **dict(sorted(result.systems.items()))}
            rows |= {"combined": result.text, "reference": reference}
            lines = "".join(f"{name:<11}{text}\n" for name, text in rows.items())
            sys.stdout.buffer.write(f"\n{lines}".encode())
    print(flush=True)


def main(folder: Path) -> None:
    with running_server(folder / "model") as (_, address):
        show_examples(address, folder)
        test = ("--test", str(folder / "test"))
        subprocess.run([*TILMACH, "evaluate", "--server", address, *test], check=True)
    print("\nThe services have stopped. `make serve` keeps them running.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
