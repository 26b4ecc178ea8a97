"""Models that released versions wrote, from the first 60 pairs of the toy corpus.

The second also has a memory, and tiny neural models.
"""

from pathlib import Path

import pytest

import tilmach
from support.toy_corpus import TRAIN
from tilmach_common.manifest import FORMAT_VERSION

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_model_of_each_released_format_still_translates(version):
    sources, targets = zip(*TRAIN[:10], strict=True)
    with tilmach.load(DATA / f"format-{version}") as translator:
        results = translator.translate_batch(sources, include_systems=True, ignore_memory=True)
    assert tuple(result.text for result in results) == targets
    assert all({"word", "stem", "morpheme"} <= result.systems.keys() for result in results)
