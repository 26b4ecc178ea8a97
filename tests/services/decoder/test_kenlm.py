"""KenLM's binary files against the ARPA file that they were built from."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilmach_native as native
from support.moses_model import KENLM
from tilmach_common.errors import InvalidInputError
from tilmach_decoder.kenlm import KenlmError, KenlmFile
from tilmach_decoder.moses.config import LmConfig
from tilmach_decoder.moses.language_models import read_combination

STRUCTURES = ["probing", "rest", "trie", "compressed", "quantised", "quantised-compressed"]
sentences = st.lists(st.sampled_from([*"xxxyyzuvw", "köy", "strange"]), max_size=9)


@pytest.fixture(scope="module")
def ngrams():
    rows = (line.split("\t") for line in (KENLM / "model.arpa").read_text("utf-8").splitlines())
    return {tuple(row[1].split()): (float(row[0]), float([*row, 0][2])) for row in rows if row[1:]}


def backed_off(ngrams, ngram):
    if ngram in ngrams:
        return ngrams[ngram][0]
    return ngrams.get(ngram[:-1], (0, 0))[1] + backed_off(ngrams, ngram[1:])


@pytest.fixture(scope="module", params=STRUCTURES)
def combination(request):
    return read_combination([LmConfig(KENLM / f"{request.param}.bin")])


@settings(max_examples=150)
@given(sentences)
def test_scores_are_those_of_the_arpa_file(ngrams, combination, words):
    padded = ("<s>", *("<unk>" if word == "strange" else word for word in words), "</s>")
    expected = sum(backed_off(ngrams, padded[max(0, i - 3) : i + 1]) for i in range(1, len(padded)))
    values = combination.feature_values([combination.vocabulary.ids(words).tolist()])
    # The quantiser has more bins than the model has values, so it loses nothing.
    assert values["language_model"] == [pytest.approx(expected * math.log(10), abs=1e-3)]
    assert values["language_model_unknown"] == [words.count("strange")]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:2000], "cut short"),
        (lambda data: data[:-2], "cut short"),
        (lambda data: data[:60], "cut short"),
        (lambda data: data.replace(b"version 5", b"version 4"), "only version 5"),
        (lambda data: data.replace(b"format vers", b"incomplete\n"), "did not finish"),
        (lambda data: data[:100] + b"\0" + data[101:], "without its words"),
    ],
)
def test_an_unusable_file_is_named_with_the_reason(tmp_path: Path, damage, message):
    (tmp_path / "lm").write_bytes(damage((KENLM / "trie.bin").read_bytes()))
    with pytest.raises(InvalidInputError, match=f"{tmp_path / 'lm'}.*{message}"):
        read_combination([LmConfig(tmp_path / "lm")])


@settings(max_examples=600)
@given(st.sampled_from(STRUCTURES), st.floats(0, 1), st.binary(min_size=1, max_size=200))
def test_a_damaged_file_is_refused_or_scores(structure, place, noise):
    data = bytearray((KENLM / f"{structure}.bin").read_bytes())
    start = int(place**2 * len(data))
    data[start : start + len(noise)] = noise
    try:
        model = KenlmFile.parse(np.frombuffer(data, np.uint8)).model
        member = native.LmMember(model, np.arange(10, dtype=np.uint32))
        words = [word for a in range(10) for b in range(10) for word in (a, b, a)]
        score = native.combine_models([(member, 1, 0)]).score_sentence(words)
    except (KenlmError, native.DamagedModel):
        return
    assert isinstance(score, float)
