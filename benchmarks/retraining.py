"""Measures what training again after every so many segments gains, to set beside learning.

The segmenter, alignments, tables and language models are all made again. The tuned weights are
kept. As in `tilmach evaluate --post-edit`, only segments that repeat nothing before them count.
"""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import tilmach
from harness import print_table
from tilmach.engines import trainers_for
from tilmach_combiner import combiner
from tilmach_common.model.system import PHRASE_BASED
from tilmach_decoder.decoder import settings_folder
from tilmach_formats.corpus import read_corpus
from tilmach_training.evaluation.metrics import bleu_metric
from tilmach_training.evaluation.post_editing import new_segments
from tilmach_training.steps.base_model import BaseModel
from tilmach_training.steps.inputs import Inputs, read_inputs
from tilmach_training.steps.pipeline import Training
from tilmach_training.steps.workspace import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--stream", type=Path, required=True)
    parser.add_argument("--segments", type=int, help="use only the first ones")
    parser.add_argument("--every", type=int, default=1_000)
    parser.add_argument("--train", type=Path, required=True, help="as the model was trained")
    parser.add_argument("--dev", type=Path, required=True)
    parser.add_argument("--morphology", type=Path, nargs="*", default=[])
    arguments = parser.parse_args()
    model, every = BaseModel.load(arguments.model), arguments.every
    source, target = model.manifest.source_language, model.manifest.target_language
    stream = read_corpus(arguments.stream, source, target)
    pairs = [pair for pair in stream.pairs if pair.source.strip()][: arguments.segments]
    sources = [pair.source for pair in pairs]

    seconds = 0.0
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        with tilmach.load(model.path, state=work / "state") as translator:
            static = translator.translate_batch(sources)
        retrained = static[:every]
        for done in range(every, len(pairs), every):
            sides = {source: sources[:done], target: [pair.target for pair in pairs[:done]]}
            for language, lines in sides.items():
                (work / f"done.{language}").write_text("\n".join(lines), encoding="utf-8")
            started, corpora = time.monotonic(), [arguments.train, work / "done"]
            inputs = read_inputs(source, target, corpora, arguments.dev, arguments.morphology, None)
            retrain(model, inputs, work / "model")
            seconds += time.monotonic() - started
            with tilmach.load(work / "model", state=work / "state") as translator:
                retrained += translator.translate_batch(sources[done : done + every])

    new = new_segments(sources, static, source)
    metric = bleu_metric(target, [pairs[index].target for index in new])
    scores = (
        f"{metric.corpus_score([replies[index].text for index in new], None).score:.2f}"
        for replies in (static, retrained)
    )
    print_table(
        ["new segments", "unchanged", "retrained", "seconds of training"],
        [[str(len(new)), *scores, f"{seconds:.0f}"]],
    )


def retrain(model: BaseModel, inputs: Inputs, out: Path) -> None:
    inputs = replace(inputs, systems=tuple(model.manifest.of_engine(PHRASE_BASED)), vote=model.vote)
    inputs = replace(inputs, has_own_dev=False)  # the old dev set must not weigh the new segments
    tuned = [settings_folder(system.name) for system in inputs.systems]
    with Workspace.open(out, None) as workspace:
        for part in (*tuned, combiner.SETTINGS_FOLDER, combiner.QUALITY_FOLDER):
            shutil.copytree(model.path / part, workspace.model / part)  # so their steps are done
        workspace.publish(Training(inputs, trainers_for(inputs), workspace).run())


if __name__ == "__main__":
    main()
