"""Shows a network's training as it goes."""

import contextlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path

from tilmach_common.console import say, step
from tilmach_common.neural.device import default_device, explaining_lack_of_memory
from tilmach_common.neural.training import History, Run


@contextlib.contextmanager
def shown_run(
    name: str,
    minutes: float,
    epochs: int,
    checkpoint: Path,
    advise: Callable[[History], str | None] = lambda _: None,
) -> Iterator[Run]:
    """`advise` is asked once, as soon as the pace is known."""
    with step(f"Training the {name} on {default_device().type}") as progress:
        logged = 0

        def report(share: float, history: History) -> None:
            nonlocal logged
            if history.dev_losses:
                progress.result = f"dev perplexity {math.exp(min(history.dev_losses)):.2f}"
            progress.report(int(1000 * share), 1000, progress.result)
            if len(history.epochs) > logged:
                say(_epoch_line(history))
                if not logged and (advice := advise(history)):
                    say(f"  {advice}")
                logged = len(history.epochs)

        with explaining_lack_of_memory(f"train the {name}"):
            yield Run(60 * minutes, epochs, checkpoint, report)


def _epoch_line(history: History) -> str:
    train, dev = (math.exp(each[-1]) for each in (history.train_losses, history.dev_losses))
    return (
        f"  epoch {history.epochs[-1]:4.1f}, {history.seconds / 60:4.1f} min: "
        f"perplexity {train:.2f} on train, {dev:.2f} on dev"
    )
