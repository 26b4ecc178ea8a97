"""Fixtures: models that read pictures and hear speech.

Every test run loads this file, so the slow imports are in the fixtures that need them.
"""

import io
import shutil
from pathlib import Path
from unittest import mock

import pytest

from support import toy_corpus
from support.processes import run
from tilmach_common.media import READER
from tilmach_common.model.manifest import Manifest
from tilmach_common.text.languages import get_language
from tilmach_recognizer.recognizer import Recognizer


@pytest.fixture(scope="session")
def printing():
    from PIL import features

    if not features.check("raqm"):
        pytest.skip("FriBiDi is not installed")


@pytest.fixture(scope="session")
def tesseract():
    from tilmach_recognizer.pictures.tesseract import Tesseract

    if not Tesseract.installed("ug"):
        pytest.skip("Tesseract and its Uyghur data are not installed")


@pytest.fixture(scope="session")
def reading_model(printing, small_model, tmp_path_factory):
    """Its reader is trained for a number of steps, and so is as good on a slow machine."""
    from support import scans
    from tilmach_common.neural.training import Run
    from tilmach_recognizer.pictures.learning.task import ReadingTask
    from tilmach_recognizer.pictures.learning.training import PrintShop, train_reader

    folder = tmp_path_factory.mktemp("reading")
    model = Path(shutil.copytree(small_model, folder / "model"))
    sentences = [source for source, _ in toy_corpus.TRAIN]
    shop = PrintShop(get_language("ug"), sentences[20:], sentences[:20], scans.FONT_FILE)
    (model / READER).mkdir(parents=True)
    with mock.patch.object(ReadingTask, "steps_per_epoch", 260):
        train_reader(shop, None, Run(10**6, 1, folder / "checkpoint"), model / READER)
    Manifest.load(model).seal(model)
    return model


@pytest.fixture(scope="session")
def read(reading_model):
    """Gives a file's pages."""
    recognizer = Recognizer(reading_model)
    return lambda data, **options: [
        r.page for r in recognizer.recognize(io.BytesIO(data), **options)
    ]


@pytest.fixture(scope="session")
def hearing_model(tmp_path_factory):
    """With a real speech model and a wake word. Its English and Turkish are model-written."""
    from huggingface_hub import snapshot_download

    from support import sounds

    if not (sounds.PROMPTS.is_dir() and sounds.TRANSCRIPTS.exists()):
        pytest.skip("asterisk-core-sounds-en and its -wav package are not installed")
    try:
        speech = snapshot_download(sounds.SPEECH_MODEL, allow_patterns=["*.json", "*.safetensors"])
    except OSError:
        pytest.skip(f"{sounds.SPEECH_MODEL} cannot be downloaded")
    folder = tmp_path_factory.mktemp("hearing")
    (folder / "word").mkdir()
    for number in range(12):
        (folder / "word" / f"{number}.WAV").write_bytes(sounds.sound_file(sounds.wake_word(number)))
    pairs = [
        *toy_corpus.interface_strings()[:60],
        *((text, text[::-1].lower()) for text in sounds.voicemail_prompts()),
        ("Please leave this conference", "Lütfen bu konferanstan ayrılın"),
        ("Please check the number and dial again", "Lütfen numarayı denetleyip yeniden arayın"),
        ("Dial the number", "Numarayı çevirin"),
        ("Press 4 to open the file", "Dosyayı açmak için 4 tuşuna basın"),
    ]
    corpus = toy_corpus.write_corpus(folder / "train", pairs, ("en", "tr"))
    options = ("--train", corpus, "--out", folder / "model", "--granularity", "word")
    options += ("--speech", speech, "--wake-word", folder / "word", "--wake-word-minutes", 0.15)
    run(
        "train",
        "--source",
        "en",
        "--target",
        "tr",
        *options,
        "--other-speech",
        sounds.PROMPTS / "digits",
    )
    return folder / "model"


@pytest.fixture(scope="session")
def hearing(hearing_model):
    return Recognizer(hearing_model)
