"""Measures transcription on names and ordinary words that were taken out of every dictionary.

Only words that the corpus lacks count. Each is put inside a sentence: a name with its capital, if
the script has capitals, and an ordinary word without.
"""

import argparse
import random
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from harness import corpus, dictionaries, model_options, print_table
from tilmach_common.model.manifest import Manifest
from tilmach_common.v1.common_pb2 import SourceToken
from tilmach_formats.corpus import Corpus
from tilmach_segmenter import segmenter
from tilmach_training.steps.content import content_steps
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.dictionaries import dictionary_steps
from tilmach_training.steps.inputs import Inputs, read_inputs
from tilmach_training.steps.names import name_step
from tilmach_training.steps.shared import shared_steps
from tilmach_training.steps.step import Runner
from tilmach_training.steps.workspace import Workspace

NAMES = {"ug": "libgweather-places.tsv", "mn": "ru-zh.tsv"}
WORDS = {"ug": "apertium-turkish-pivot.tsv", "mn": "monwn-cow.tsv"}
BEFORE = {"ug": "ۋە", "mn": "ба"}  # "and"
HELD_OUT = 500


def held_out(inputs: Inputs, file: str) -> dict[str, set[str]]:
    """Some headwords of a file, each with all its translations there."""
    [dictionary] = (each for each in inputs.dictionaries if Path(each.name).name == file)
    known = {word for pair in inputs.train for word in pair.key.split()}
    entries: dict[str, set[str]] = {}
    for pair in dictionary.pairs:
        if pair.source.isalpha() and pair.source.lower() not in known:
            entries.setdefault(pair.source.lower(), set()).add(pair.target)
    return dict(random.Random(0).sample(list(entries.items()), HELD_OUT))


def without(dictionary: Corpus, headwords: set[str]) -> Corpus:
    pairs = [pair for pair in dictionary.pairs if pair.source.lower() not in headwords]
    return replace(dictionary, pairs=pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    model_options(parser)
    arguments = parser.parse_args()
    data, language = arguments.data, Manifest.load(arguments.model).source_language
    corpora = [corpus(data, language, part) for part in ("train", "software")]
    dev, lists = corpus(data, language, "general-dev"), dictionaries(data, language)
    inputs = read_inputs(language, "zh", corpora, dev, (), None, ["stem"], dictionaries=lists)
    names, words = (held_out(inputs, files[language]) for files in (NAMES, WORDS))
    kept = [without(each, {*names, *words}) for each in inputs.dictionaries]

    with tempfile.TemporaryDirectory() as work, Workspace.open(Path(work, "m"), None) as workspace:
        shutil.copytree(arguments.model / segmenter.FOLDER, workspace.model / segmenter.FOLDER)
        context = TrainingContext(replace(inputs, dictionaries=kept), workspace, [])
        steps = shared_steps(context) + content_steps(context) + dictionary_steps(context)
        Runner([*steps, name_step(context)], workspace).run()

        def token(word: str) -> SourceToken:
            sentence = context.segmenter.segment_line(f"{BEFORE[language]} {word}", ["word"])
            return sentence.views["word"].tokens[1]

        tokens = {name: token(name.title()) for name in names}
        mistaken = sum(token(word).is_transcribed for word in words)
    spelt = {name: own.target for name, own in tokens.items() if own.is_transcribed}
    likenesses = [
        max(Levenshtein.normalized_similarity(guess, right) for right in names[name])
        for name, guess in spelt.items()
    ]
    shares = [
        len(spelt) / len(names),
        likenesses.count(1) / len(spelt),
        sum(likenesses) / len(spelt),
        mistaken / len(words),
    ]
    header = ["names transcribed", "of those, exact", "characters right", "words taken for names"]
    print_table(["language", *header], [[language, *(f"{share:.1%}" for share in shares)]])


if __name__ == "__main__":
    main()
