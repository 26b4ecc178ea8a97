"""Fuzzes the readers: a damaged file is refused or decodes, and never crashes."""

import contextlib
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilmach_native as native
from support.moses_model import write_model
from tilmach_common.errors import InvalidInputError, TilmachError
from tilmach_common.v1.decoder_pb2 import SourceSentence
from tilmach_decoder.decoder import Decoder
from tilmach_decoder.moses.job import Job

TEXT_FILES = ["phrases", "reordering", "arpa", "moses.ini", "old.ini", "old-phrases"]
text_noise = st.sampled_from(
    [
        b"",
        b"\n",
        b" ",
        b"|||",
        b"nan",
        b"inf",
        b"-",
        b"9",
        b"0",
        b"\xff",
        b"\\",
        b"=",
        b"\0",
        b"e99",
    ]
)
binary_noise = st.binary(min_size=1, max_size=8) | st.sampled_from(
    [b"\xff" * 64, b"\0" * 64, b"\x7f" * 8]
)


def edits(noise):
    return st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), noise), min_size=1, max_size=4)


@contextlib.contextmanager
def damaged(path, changes, keep_length=False):
    original = path.read_bytes()
    data = bytearray(original)
    for place, removed, noise in changes:
        start = int(place * len(data))
        data[start : start + (len(noise) if keep_length else removed)] = noise
    path.unlink()  # a new file, since the old one may still be mapped
    path.write_bytes(data)
    try:
        yield
    finally:
        path.unlink()
        path.write_bytes(original)


@pytest.fixture(scope="module")
def text_model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("moses"))


@settings(max_examples=1000)
@given(st.sampled_from(TEXT_FILES), edits(text_noise))
def test_damaged_text_files(text_model, name, changes):
    ini = text_model / ("old.ini" if name.startswith("old") else "moses.ini")
    with damaged(text_model / name, changes):
        try:
            job = Job.from_arguments(["-f", str(ini), "-n-best-list", "-", "5"])
            result = job.load().decode("a b c")
        except InvalidInputError as error:
            assert str(text_model) in str(error)
        else:
            assert "c" in result.best.split()


@pytest.mark.parametrize("name", ["arpa", "phrases", "reordering"])
def test_a_cut_text_file_is_named(text_model, name):
    with (
        damaged(text_model / name, [(0.1, 10**6, b"")]),
        pytest.raises(InvalidInputError, match=f"{name}, line"),
    ):
        Job.from_arguments(["-f", str(text_model / "moses.ini")]).load()


@pytest.fixture(scope="module")
def binary_model(model, tmp_path_factory):
    return shutil.copytree(model, tmp_path_factory.mktemp("binary") / "model")


@settings(max_examples=1000)
@given(st.data(), edits(binary_noise), st.booleans())
def test_damaged_binary_files_past_their_checksums(binary_model, data, changes, keep_length):
    folders = ("language_model", "stem/phrase_table")
    files = sorted(path for name in folders for path in (binary_model / "decoder" / name).iterdir())
    words = ["دوست", "بازار", "نان", "كۆر", ".", "x"]
    sentence = SourceSentence(tokens=[{"text": word, "surface": word} for word in words])
    with damaged(data.draw(st.sampled_from(files)), changes, keep_length):
        try:
            nbest = Decoder.load(binary_model, "stem").translate(sentence, 20, native.Deadline(20))
        except TilmachError as error:
            assert error.code == "FAILED_PRECONDITION"
        else:
            assert nbest.hypotheses
