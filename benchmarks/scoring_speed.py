"""Times the neural language model on the vote's 100-best lists, against a plain padded batch."""

import argparse
import asyncio
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import nn

from harness import data_option, device_name, print_table, read_part
from tilmach.embedded import embedded_backends
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.model.vocabulary import SENTENCE_END
from tilmach_common.rpc.decoder_input import decoder_input
from tilmach_common.rpc.nbest import all_words
from tilmach_common.v1.combiner_pb2 import Candidates, CombineRequest
from tilmach_common.v1.decoder_pb2 import DecodeRequest
from tilmach_common.v1.segmenter_pb2 import SegmentRequest
from tilmach_lm.model import Ids, NeuralLm, Question

NBEST, LISTS_AT_ONCE, PREDICTIONS = 100, 8, 200
PADDING, TIMEOUT = -1, 600


async def voted_lists(model: Path, texts: Sequence[str]) -> list[list[list[str]]]:
    manifest, backends = Manifest.load(model), embedded_backends(model)
    segmented = await backends.segmenter.segment(SegmentRequest(texts=texts), TIMEOUT)
    sentences = [sentence for text in segmented.texts for sentence in text.sentences]
    votes = [Candidates(source=s.views[manifest.base_granularity].tokens) for s in sentences]
    for name, system in manifest.systems.items():
        inputs = [decoder_input(sentence.views[system.reads].tokens) for sentence in sentences]
        request = DecodeRequest(sentences=inputs, nbest_size=NBEST)
        reply = await backends.decoders[name].decode(request, TIMEOUT)
        for candidates, decoded in zip(votes, reply.sentences, strict=True):
            candidates.lists.append(decoded.nbest)
    combined = await backends.combiner.combine(
        CombineRequest(sentences=votes, nbest_size=NBEST), TIMEOUT
    )
    return [all_words(sentence.nbest) for sentence in combined.sentences]


@torch.inference_mode()
def plain_scores(lm: NeuralLm, sentences: Sequence[Ids]) -> list[float]:
    rows = [torch.tensor([SENTENCE_END, *ids, SENTENCE_END]) for ids in sentences]
    tokens = nn.utils.rnn.pad_sequence(rows, padding_value=PADDING).to(lm.device)
    logits = lm.network.logits(lm.network(tokens[:-1].clamp_min(0), [])[0])
    losses = nn.functional.cross_entropy(
        logits.flatten(0, 1), tokens[1:].flatten(), ignore_index=PADDING, reduction="none"
    )
    return (-losses.view(-1, len(rows)).sum(dim=0)).tolist()


def timed(
    score: Callable[[Sequence[Ids]], list[float]], batches: Sequence[Sequence[Ids]]
) -> tuple[float, list[float]]:
    score(batches[0])  # warms up
    started = time.perf_counter()
    scores = [each for batch in batches for each in score(batch)]
    return time.perf_counter() - started, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    data_option(parser)
    parser.add_argument("--model", type=Path, required=True, help="one trained with --lm")
    parser.add_argument("--sentences", type=int, default=64, help="of the test set")
    arguments = parser.parse_args()
    language = Manifest.load(arguments.model, LM).source_language
    pairs = read_part(arguments.data, language, "test").pairs
    sources = [pair.source for pair in pairs[: arguments.sentences]]
    lists, lm = (
        asyncio.run(voted_lists(arguments.model, sources)),
        NeuralLm.load(arguments.model / LM),
    )
    batches = [
        [lm.encode(words) for own in lists[start : start + LISTS_AT_ONCE] for words in own]
        for start in range(0, len(lists), LISTS_AT_ONCE)
    ]
    slow, expected = timed(lambda batch: plain_scores(lm, batch), batches)
    fast, scores = timed(lm.score, batches)
    latencies = []
    for pair in pairs[:PREDICTIONS]:
        started = time.perf_counter()
        lm.predict([Question(lm.encode_context(pair.target[: len(pair.target) // 2]), "", 10)])
        latencies.append(1000 * (time.perf_counter() - started))

    print(f"{lm.settings.shape} on {device_name()}\n")
    rows = [[name, f"{len(lists) / t:.1f}"] for name, t in (("padded", slow), ("Tilmach", fast))]
    print_table(["scorer", "lists a second"], rows)
    difference = max(abs(a - b) for a, b in zip(scores, expected, strict=True))
    print(f"{slow / fast:.1f} times as fast; scores differ by at most {difference:.1e} nats")
    print(f"One prediction: median {statistics.median(latencies):.1f} ms")


if __name__ == "__main__":
    main()
