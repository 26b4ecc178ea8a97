"""Records and draws a training run's losses."""

from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure

from tilmach_common.model.storage import write_json
from tilmach_common.neural.training import History


def save_history(history: History, title: str, folder: Path) -> None:
    write_json(folder / "history.json", asdict(history))
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(history.epochs, history.train_losses, marker=".", label="train, with dropout")
    axes.plot(history.epochs, history.dev_losses, marker=".", label="dev")
    axes.set(title=title, xlabel="epochs", ylabel="cross-entropy, nats a token")
    axes.legend()
    figure.savefig(folder / "loss.png", dpi=120)
