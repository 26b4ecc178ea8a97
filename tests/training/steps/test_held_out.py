"""The pairs that training holds out are unknown to tuning, and known to the finished model."""

import tilmach
from support import toy_corpus
from tilmach.engines import trainers_for
from tilmach_common.model.vocabulary import Vocabulary
from tilmach_training.steps.inputs import read_inputs
from tilmach_training.steps.pipeline import Training
from tilmach_training.steps.workspace import Workspace

# Each pair has a word on either side that no other pair has.
WORDS = [
    (f"ز{a}ق{b}ش", chr(0x5B80 + 8 * i + j))
    for i, a in enumerate("اەوۇېى")
    for j, b in enumerate("اەوۇېى")
]


def test_a_word_that_only_a_held_out_pair_has(tmp_path):
    corpus = toy_corpus.write_corpus(tmp_path / "train", [*toy_corpus.TRAIN[:60], *WORDS])
    inputs = read_inputs("ug", "zh", [corpus], None, None, None, ["word"])
    held_out = [(p.raw.source, p.raw.target) for p in inputs.dev if p.raw[1:3] in WORDS]
    assert held_out
    with Workspace.open(tmp_path / "model", None) as workspace:
        training = Training(inputs, trainers_for(inputs), workspace)
        manifest = training.run()
        tuning = training.context.tuning.model
        known = {
            token
            for path in tuning.rglob("*vocabulary.json")
            for token in Vocabulary.load(path).tokens
        }
        assert "学" in known and known.isdisjoint(side for pair in held_out for side in pair)
        workspace.publish(manifest)
    with tilmach.load(tmp_path / "model") as translator:
        for source, target in held_out:
            [reply] = translator.translate_batch([source], ignore_memory=True)
            assert (reply.text, list(reply.warnings)) == (target, [])
