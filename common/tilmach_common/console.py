"""Progress and messages for people. They go to standard error, and results never do."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")

_LINES_SHOWN = 5


@cache
def _console() -> "Console":
    from rich.console import Console  # slow to load, and many runs say nothing

    # File names and users' text are not markup.
    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    _console().print(message)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_lines(numbers: Sequence[int]) -> str:
    return some_numbers("line", numbers)


def some_numbers(noun: str, numbers: Sequence[int]) -> str:
    """Names the first few, as in "lines 3, 8, …"."""
    shown = ", ".join(map(str, numbers[:_LINES_SHOWN]))
    more = ", …" if len(numbers) > _LINES_SHOWN else ""
    return f"{noun}{'s' if len(numbers) > 1 else ''} {shown}{more}"


class StepProgress:
    """A step of a long job that is under way."""

    def __init__(self, update: Callable[..., None] = lambda **_: None) -> None:
        self._update = update
        self.result = ""  # shown when the step ends

    def report(self, done: int, total: int, note: str = "") -> None:
        self._update(completed=done, total=total, note=note)

    def track(self, items: Sequence[T]) -> Iterable[T]:
        for done, item in enumerate(items):
            if done % 256 == 0:
                self.report(done, len(items))
            yield item
        self._update(total=None, completed=0)


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[StepProgress]:
    """Shows only on a terminal, and only while the work goes on."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = _console()
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[note]}", markup=False),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None, note="")
        yield StepProgress(lambda **fields: bar.update(task, **fields))


@contextlib.contextmanager
def step(title: str) -> Iterator[StepProgress]:
    """Shows a progress bar on a terminal, and leaves one line in any case."""
    started = time.monotonic()
    with progress_bar(title) as current:
        yield current
    say(f"{title:<38}{time.monotonic() - started:6.1f} s  {current.result}".rstrip())
