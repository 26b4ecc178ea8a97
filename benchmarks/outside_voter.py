"""Compares a model with its own pretrained network, run by CTranslate2 with nothing around it.

Times are of the CPU, in one process. Both sides cut the text into subwords and join it again.
"""

import argparse
import asyncio
import time
from pathlib import Path

import tilmach
from harness import print_table
from tilmach_common.model.manifest import Manifest
from tilmach_common.rpc.decoder_input import decoder_input
from tilmach_common.v1.decoder_pb2 import DecodeRequest
from tilmach_formats.corpus import read_corpus
from tilmach_pretrained import settings
from tilmach_pretrained.network import Network
from tilmach_pretrained.service import PretrainedService
from tilmach_segmenter.segmenter import Segmenter
from tilmach_training.evaluation.metrics import bleu_metric

SYSTEM = "pretrained"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--timed", type=int, default=300, help="sentences for the service alone")
    arguments = parser.parse_args()
    model, manifest = arguments.model, Manifest.load(arguments.model)
    pairs = read_corpus(arguments.test, manifest.source_language, manifest.target_language).pairs
    sources = [pair.source for pair in pairs]
    metric = bleu_metric(manifest.target_language, [pair.target for pair in pairs])
    search = settings.SearchSettings.load(model / settings.SEARCH_FOLDER)
    network = Network(model / settings.NETWORK_FOLDER, search)

    def row(name: str, texts: list[str], started: float) -> list[str]:
        speed = len(texts) / (time.process_time() - started)
        return [name, f"{metric.corpus_score(texts, None).score:.2f}", f"{speed:.1f}"]

    started = time.process_time()
    rows = [row("the network", _best(network, sources), started)]
    with tilmach.load(model, timeout=600) as translator:
        started = time.process_time()
        replies = translator.translate_batch(sources, ignore_memory=True, require_all_services=True)
        rows.append(row("the vote", [reply.text for reply in replies], started))
    print_table(["", "BLEU", "sentences a second"], rows)
    if arguments.timed:
        share = _service_speed(model, network, sources[: arguments.timed])
        print(f"The service has {share:.0%} of the network's speed.")


def _best(network: Network, sources: list[str]) -> list[str]:
    return [outputs[0].text if outputs else "" for outputs in network.translate(sources)]


def _service_speed(model: Path, network: Network, sources: list[str]) -> float:
    reads, segmenter = Manifest.load(model).system(SYSTEM).reads, Segmenter.of_model(model)
    request = DecodeRequest(nbest_size=network.search.beam_width)
    for source in sources:
        sentence = segmenter.segment_line(source, [reads])
        request.sentences.append(decoder_input(sentence.views[reads].tokens))
        request.sentences[-1].text = source[sentence.start : sentence.end]
    service = PretrainedService(model, SYSTEM)
    asyncio.run(service.self_test(60))
    started = time.process_time()
    _best(network, sources)
    between = time.process_time()
    asyncio.run(service.decode(request, 3_600))
    return (between - started) / (time.process_time() - between)


if __name__ == "__main__":
    main()
