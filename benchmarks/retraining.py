"""Compares learning from each correction with training again after every so many segments.

Both are scored on the segments that repeat nothing before them.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import tilmach
from harness import measure, print_table
from tilmach.serving.launch import TILMACH
from tilmach_common.console import StepProgress
from tilmach_common.model.manifest import Manifest
from tilmach_formats.corpus import read_corpus
from tilmach_training.evaluation.metrics import bleu_metric
from tilmach_training.evaluation.post_editing import PostEditing, new_segments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--stream", type=Path, required=True)
    parser.add_argument("--segments", type=int, help="use only the first ones")
    parser.add_argument("--every", type=int, default=1_000)
    parser.add_argument("options", nargs="+", help="after --, the model's --train, --dev and so on")
    arguments = parser.parse_args()
    manifest = Manifest.load(arguments.model)
    source, target = manifest.source_language, manifest.target_language
    stream = read_corpus(arguments.stream, source, target)
    pairs = [pair for pair in stream.pairs if pair.source.strip()][: arguments.segments]
    sources = [pair.source for pair in pairs]

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        with tilmach.load(arguments.model, state=work / "state") as translator:
            static = translator.translate_batch(sources)
            edited = PostEditing.simulate(translator, replace(stream, pairs=pairs), StepProgress())
        texts = [reply.text for reply in static[: arguments.every]]
        for done in range(arguments.every, len(pairs), arguments.every):
            sides = {source: sources[:done], target: [pair.target for pair in pairs[:done]]}
            for language, lines in sides.items():
                (work / f"done.{language}").write_text("\n".join(lines), encoding="utf-8")
            command = [*TILMACH, "train", f"--source={source}", f"--target={target}"]
            command += [*arguments.options, f"--train={work / 'done'}", f"--out={work / str(done)}"]
            measure(command, quiet=True)
            with tilmach.load(work / str(done)) as translator:
                replies = translator.translate_batch(sources[done : done + arguments.every])
            texts += (reply.text for reply in replies)

    new = new_segments(sources, static, source)
    metric = bleu_metric(target, [pairs[index].target for index in new])
    retrained = metric.corpus_score([texts[index] for index in new], None).score
    scores = (f"{score:.2f}" for score in (edited.new.static, retrained, edited.new.learning))
    print_table(["new segments", "unchanged", "retrained", "learning"], [[str(len(new)), *scores]])


if __name__ == "__main__":
    main()
