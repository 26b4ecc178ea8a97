"""Compares two ways to finish the reader's convolutional encoder: CTC, and an attention decoder.

One network has CTC alone. The other has the attention model's decoder and beam search, with CTC
beside it to guide it. Each is trained for the same time, and reads the same lines with no n-grams.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from harness import LANGUAGES, data_option, print_table, read_part
from tilmach_common.model.vocabulary import SENTENCE_END, SENTENCE_START
from tilmach_common.neural.session import Floats
from tilmach_common.neural.training import Run, Trainer
from tilmach_common.text.languages import get_language
from tilmach_recognizer.pictures.learning.network import WIDTH, Network
from tilmach_recognizer.pictures.learning.task import Batch, ReadingTask
from tilmach_recognizer.pictures.learning.training import SCHEDULE, PrintShop
from tilmach_recognizer.search import BLANK, error_rate
from tilmach_seq2seq import network as seq2seq
from tilmach_seq2seq.beam_search import beam_search
from tilmach_seq2seq.body import Memory
from tilmach_seq2seq.inference.transformer import TransformerRuntime
from tilmach_seq2seq.settings import Arch, Shape
from tilmach_seq2seq.subwords import PLACEHOLDERS

SHAPE = Shape(Arch.TRANSFORMER, WIDTH, dropout=0, encoder_layers=0)
SHIFT = len(PLACEHOLDERS)  # the search keeps some numbers for them
LINES, BEAM_WIDTH = 600, 5


class JointNetwork(Network):
    """The encoder and its CTC head, with an attention decoder."""

    def __init__(self, labels: int) -> None:
        super().__init__(labels)
        self.decoder = seq2seq.Network(SHAPE, 1, labels + SHIFT)
        self.frames = torch.zeros(0)  # of the latest batch

    def encode(self, strip: Tensor) -> Tensor:
        self.frames = super().encode(strip)
        return self.frames

    def hidden_matrices(self) -> list[nn.Parameter]:
        own = [each for each in self.decoder.body.parameters() if each.ndim == 2]
        return super().hidden_matrices() + own

    def attention_losses(self, batch: Batch) -> Tensor:
        decoder = self.decoder
        inputs = nn.utils.rnn.pad_sequence([self.frames[s] for s in batch.frames], batch_first=True)
        sizes = torch.tensor([each.stop - each.start for each in batch.frames])
        present = (torch.arange(inputs.shape[1]) < sizes[:, None]).to(inputs.device)
        memory = Memory(inputs, present, decoder.body.encode(inputs, present))
        targets = [[label + SHIFT for label in line] for line in batch.labels]
        marked = decoder.pad([(SENTENCE_START, *ids, SENTENCE_END) for ids in targets])
        hidden, attention = decoder.body(decoder.target(marked[:, :-1]), memory)
        hidden = decoder.output_norm(hidden + decoder.lexical(attention @ inputs))
        scores = nn.functional.linear(hidden, decoder.target.weight, decoder.bias).float()
        return nn.functional.cross_entropy(
            scores.mT, marked[:, 1:], ignore_index=seq2seq.PADDING, reduction="none"
        ).sum(dim=1)


class JointTask(ReadingTask):
    """Minimises the mean of both losses."""

    network: JointNetwork

    def line_losses(self, batch: Batch) -> tuple[Tensor, Tensor]:
        losses, lengths = super().line_losses(batch)
        return (losses + self.network.attention_losses(batch)) / 2, lengths


def ctc_reader(network: Network) -> Callable[[Tensor], list[int]]:
    def read(frames: Tensor) -> list[int]:
        best = network.labels(frames).argmax(dim=1).tolist()
        return [label for label, _ in groupby(best) if label != BLANK]

    return read


def attention_reader(network: JointNetwork) -> Callable[[Tensor], list[int]]:
    weights = {name: each.cpu().numpy() for name, each in network.decoder.state_dict().items()}
    runtime = TransformerRuntime(SHAPE, weights)

    def read(frames: Tensor) -> list[int]:
        vectors: Floats = frames.cpu().numpy()
        runtime.start = lambda source: runtime._start(vectors)  # type: ignore[method-assign]
        found = beam_search(runtime, [], len(frames), BEAM_WIDTH)
        best = max(found, key=lambda each: each.log_probability / (len(each.ids) + 1))
        return [label - SHIFT for label in best.ids]

    return read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_option(parser)
    parser.add_argument("--language", choices=LANGUAGES, default="ug")
    parser.add_argument("--fonts", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=4, help="for each network")
    arguments = parser.parse_args()
    train, dev = (
        [pair.source for pair in read_part(arguments.data, arguments.language, part).pairs]
        for part in ("train", "dev")
    )
    shop = PrintShop(get_language(arguments.language), train, dev, arguments.fonts)
    rng, lines = random.Random(0), []
    for _ in range(LINES):
        printer = rng.choice(shop.held_out)
        specimen = shop.dev.draw(rng, printer.font.characters)
        strip = printer.scan(specimen, shop.stretch, rng)
        lines.append((strip, shop.alphabet.ids(specimen.label).tolist()))

    def trained(network: Network, kind: type[ReadingTask]) -> None:
        task = kind(network, shop.alphabet, shop.kept, shop.stretch, train=shop.train, dev=shop.dev)
        with tempfile.TemporaryDirectory() as folder:
            run = Run(60 * arguments.minutes, 10**6, Path(folder, "checkpoint"))
            Trainer(task, SCHEDULE, run).train()

    def row(name: str, network: Network, read: Callable[[Tensor], list[int]]) -> Sequence[str]:
        device = network.labels.weight.device
        with torch.no_grad():
            encoded = [network.encode(torch.from_numpy(strip).to(device)) for strip, _ in lines]
            started = time.perf_counter()
            readings = list(map(read, encoded))
        milliseconds = 1000 * (time.perf_counter() - started) / LINES
        rates = [
            error_rate([own], [truth]) for own, (_, truth) in zip(readings, lines, strict=True)
        ]
        total = error_rate(readings, [truth for _, truth in lines])
        return name, f"{total:.1%}", f"{np.equal(rates, 0).mean():.0%}", f"{milliseconds:.2f}"

    joint, plain = JointNetwork(len(shop.alphabet)), Network(len(shop.alphabet))
    trained(joint, JointTask)
    rows = [
        row("attention", joint, attention_reader(joint)),
        row("its CTC head", joint, ctc_reader(joint)),
    ]
    trained(plain, ReadingTask)
    rows.append(row("CTC alone", plain, ctc_reader(plain)))
    print_table(
        ["decoder", "character errors", "lines right", "ms a line, after the encoder"], rows
    )


if __name__ == "__main__":
    main()
