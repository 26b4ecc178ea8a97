"""How long `tilmach serve` takes to change to a new model under load, and its memory meanwhile."""

import argparse
import contextlib
import os
import tempfile
import time
from pathlib import Path

import psutil

import tilmach
from tilmach.serving.launch import running_server
from tilmach_common.text.lines import read_lines
from traffic import Traffic, expected_from

_SENTENCES = 30


def megabytes(processes: list[psutil.Process]) -> int:
    """Shared pages count once."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total >> 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old", type=Path, required=True)
    parser.add_argument("--new", type=Path, required=True, help="for the same language pair")
    parser.add_argument("--text", type=Path, required=True, help="source sentences")
    parser.add_argument("--changes", type=int, default=4, help="back and forth")
    arguments = parser.parse_args()
    texts = list(read_lines(arguments.text))[:_SENTENCES]
    with running_server(arguments.new) as (_, address):
        expected = expected_from(address, texts)
    with tempfile.TemporaryDirectory() as folder:
        link, spare = Path(folder, "current"), Path(folder, "next")
        link.symlink_to(arguments.old.resolve())
        with running_server(link) as (pid, address), tilmach.connect(address) as translator:
            for text, answers in expected_from(address, texts).items():
                expected[text] |= answers
            server = psutil.Process(pid)
            with Traffic(address, expected, callers=2) as traffic:
                traffic.wait_for(2 * _SENTENCES)
                print(f"before: {megabytes([server, *server.children()])} MiB")
                for number in range(arguments.changes):
                    served = translator.languages()[0].model.model_id
                    old, peak, began = set(server.children()), 0, time.monotonic()
                    spare.symlink_to((arguments.old if number % 2 else arguments.new).resolve())
                    spare.replace(link)
                    while translator.languages()[0].model.model_id == served:
                        peak = max(peak, megabytes([server, *server.children()]))
                        time.sleep(0.25)
                    seconds = time.monotonic() - began
                    while len(old.intersection(server.children())) > 1:  # the gateway stays
                        peak = max(peak, megabytes([server, *server.children()]))
                        time.sleep(0.25)
                    traffic.wait_for(2 * _SENTENCES)
                    [gateway] = old.intersection(server.children())
                    print(
                        f"moved in {seconds:.1f} s; at most {peak} MiB; then "
                        f"{megabytes([server, *server.children()])}, "
                        f"the gateway {megabytes([gateway])}"
                    )
    print(
        f"{dict(traffic.results)}; slowest {traffic.slowest:.1f} s; load {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    main()
