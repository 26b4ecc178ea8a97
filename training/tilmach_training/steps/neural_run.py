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
    *,
    shows_perplexity: bool = True,
) -> Iterator[Run]:
    """`advise` is asked once, as soon as the pace is known."""
    measure = "perplexity" if shows_perplexity else "loss"

    def shown(loss: float) -> str:
        return f"{math.exp(loss):.2f}" if shows_perplexity else f"{loss:.3g}"

    with step(f"Training the {name} on {default_device().type}") as progress:
        logged = 0

        def report(share: float, history: History) -> None:
            nonlocal logged
            if history.dev_losses:
                progress.result = f"dev {measure} {shown(min(history.dev_losses))}"
            progress.report(int(1000 * share), 1000, progress.result)
            if len(history.epochs) > logged:
                train, dev = shown(history.train_losses[-1]), shown(history.dev_losses[-1])
                when = f"epoch {history.epochs[-1]:4.1f}, {history.seconds / 60:4.1f} min"
                say(f"  {when}: {measure} {train} on train, {dev} on dev")
                if not logged and (advice := advise(history)):
                    say(f"  {advice}")
                logged = len(history.epochs)

        with explaining_lack_of_memory(f"train the {name}"):
            yield Run(60 * minutes, epochs, checkpoint, report)
