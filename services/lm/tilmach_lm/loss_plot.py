"""Draws a training run's losses."""

from pathlib import Path

from matplotlib.figure import Figure

from tilmach_common.neural_training import History


def plot_losses(history: History, title: str, path: Path) -> None:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(history.epochs, history.train_losses, marker=".", label="train, with dropout")
    axes.plot(history.epochs, history.dev_losses, marker=".", label="dev")
    axes.set(title=title, xlabel="epochs", ylabel="cross-entropy, nats a token")
    axes.legend()
    figure.savefig(path, dpi=120)
