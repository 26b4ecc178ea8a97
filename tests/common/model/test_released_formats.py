"""Models that released versions wrote, from the first 60 pairs of the toy corpus.

The second also has a memory, and tiny neural models.
"""

import subprocess
import sys
from pathlib import Path

import pytest

import tilmach
from support.toy_corpus import TRAIN
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.system import PHRASE_BASED, SEQ2SEQ, System

DATA = Path(__file__).parents[2] / "data"


@pytest.mark.parametrize("version", [1, 2])
def test_a_model_of_each_released_format_still_translates(version):
    sources, targets = zip(*TRAIN[:10], strict=True)
    with tilmach.load(DATA / f"format-{version}") as translator:
        results = translator.translate_batch(sources, include_systems=True, ignore_memory=True)
    assert tuple(result.text for result in results) == targets
    assert all({"word", "stem", "morpheme"} <= result.systems.keys() for result in results)


def test_an_old_manifest_gets_its_systems_engines_and_order():
    systems = Manifest.load(DATA / "format-2").systems
    assert list(systems) == ["morpheme", "subword", "seq2seq", "word", "stem"]
    assert systems["seq2seq"] == System("seq2seq", SEQ2SEQ, "morpheme", can_score=True, rank=2)
    assert systems["stem"] == System("stem", PHRASE_BASED, "stem", rank=4)


@pytest.mark.parametrize(("version", "loaded"), [(1, "True"), (2, "False")])
def test_crfsuite_is_loaded_only_for_a_model_that_needs_it(version, loaded):
    script = "import sys, tilmach; tilmach.load(sys.argv[1]); print('pycrfsuite' in sys.modules)"
    command = [sys.executable, "-c", script, DATA / f"format-{version}"]
    assert subprocess.check_output(command, text=True).strip() == loaded
