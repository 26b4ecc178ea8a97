"""Times the workbench in Chromium, with a long document and a running server that needs no key.

It confirms five rows with nonsense in the memory `workbench-speed`, and leaves the document there.
"""

import argparse
import contextlib
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

# From each key to the frame that shows it.
RECORD_KEYS = """() => {
  window.keyTimes = [];
  addEventListener("beforeinput", () => {
    const start = performance.now();
    requestAnimationFrame(() => setTimeout(() => keyTimes.push(performance.now() - start)));
  }, true);
}"""


@contextlib.contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - start:.2f} s")


def field(page: Page, row: int) -> Locator:
    return page.locator(f'.wb-row[data-number="{row}"] textarea')


def time_reading(page: Page, lines: list[str]) -> None:
    """Each time lasts until a row in sight has its translation."""
    data = "\n".join(lines).encode()
    with timed("open"):
        page.get_by_label("Open a file").set_input_files(
            {"name": "long.txt", "mimeType": "text/plain", "buffer": data}
        )
        expect(field(page, 1)).not_to_have_value("")
    with timed("reload"):
        page.reload()
        expect(field(page, 1)).not_to_have_value("")
    with timed("jump to the end"):
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(field(page, len(lines))).not_to_have_value("")
    page.evaluate("scrollTo(0, 0)")


def time_editing(page: Page) -> None:
    page.evaluate(RECORD_KEYS)
    field(page, 1).focus()
    confirmations = []
    for row in range(1, 6):
        page.keyboard.press("Alt+Delete")
        page.keyboard.type("a few words", delay=200)
        start = time.perf_counter()
        page.keyboard.press("Control+Enter")
        expect(field(page, row + 1)).to_be_focused()
        confirmations.append(time.perf_counter() - start)
    print(f"show a key, median: {statistics.median(page.evaluate('keyTimes')) / 1000:.2f} s")
    print(f"confirm and move on, median: {statistics.median(confirmations):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:5000/")
    parser.add_argument("--text", type=Path, required=True, help="a sentence on each line")
    parser.add_argument("--rows", type=int, default=5_000)
    options = parser.parse_args()
    # A confirmation that lacks a placeholder would be refused.
    sentences = [
        line
        for line in options.text.read_text("utf-8").splitlines()
        if line.strip() and set(line).isdisjoint("%{<")
    ]
    lines = [f"{sentences[row % len(sentences)]} {row}" for row in range(options.rows)]
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{options.url}#workbench")
        page.get_by_label("Memory", exact=True).fill("workbench-speed")
        page.keyboard.press("Enter")
        page.get_by_label("Give each sentence a row of its own").uncheck()
        time_reading(page, lines)
        time_editing(page)


if __name__ == "__main__":
    main()
