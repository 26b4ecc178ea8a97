"""The training loop, and `tilmach lm`."""

import json
import math
from collections import Counter

import numpy as np
import pytest
import torch

from support.processes import run
from tilmach_common.model.storage import read_json
from tilmach_common.model.vocabulary import SENTENCE_END, Sentences
from tilmach_common.neural.training import Run
from tilmach_lm.batches import PADDING, RunningText, SeparateSentences
from tilmach_lm.model import NeuralLm
from tilmach_lm.perplexity import PerplexityMeter
from tilmach_lm.settings import Arch, LmSettings, Shape, Tokeniser, Unit
from tilmach_lm.training import train_lm

# Only the first word is uncertain, so the best perplexity is 2 ** (1 / 4).
LINES = ["cats eat fish", "dogs eat meat", "dogs eat meat", "cats eat fish"] * 40
TEXT = [line.split() for line in LINES]


def train(folder, arch=Arch.GRU, seconds=600, epochs=6, **more):
    settings = LmSettings(Shape(arch, 16, 16, 2, 0.1), Tokeniser(Unit.WORD), running_text=False)
    train_lm(TEXT, TEXT[:4], settings, Run(seconds, epochs, folder / "checkpoint", **more), folder)
    return read_json(folder / "history.json")


@pytest.mark.parametrize("kind", [RunningText, SeparateSentences])
def test_an_epoch_has_every_token_once(kind):
    rows = [[3 + i % 5] * length for i, length in enumerate([1, 7, 600, 3, 3, 40])]
    batches = kind(Sentences.of(rows))
    epoch = list(batches.epoch(np.random.default_rng(1)))
    targets = Counter(
        t for batch in epoch for t in batch.targets.flatten().tolist() if t != PADDING
    )
    assert targets == Counter(token for row in rows for token in (*row, SENTENCE_END))
    assert len(epoch) == len(batches)


@pytest.mark.parametrize("arch", Arch)
def test_each_architecture_nears_the_entropy_and_never_beats_it(arch, tmp_path):
    train(tmp_path, arch, epochs=12)
    assert 2**0.25 - 1e-4 <= PerplexityMeter(NeuralLm.load(tmp_path)).add(LINES).perplexity < 1.4


def test_an_interrupted_run_resumes_and_ends_as_a_whole_one_does(tmp_path):
    def interrupt(_, history):
        if len(history.epochs) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, report=interrupt)
    shares = []
    resumed = train(tmp_path, report=lambda share, _: shares.append(share))
    assert min(shares) > 0.5
    (tmp_path / "whole").mkdir()
    assert resumed["dev_losses"] == pytest.approx(train(tmp_path / "whole")["dev_losses"], rel=1e-3)


@pytest.mark.parametrize("arch", Arch)
def test_a_cpu_without_bfloat16_never_multiplies_in_it(arch, tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: {"avx2": True})
    kinds = set()

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            kinds.add(getattr(result, "dtype", None))
            return result

    with Watch():
        train(tmp_path, arch, epochs=1)
    assert torch.float32 in kinds
    assert torch.bfloat16 not in kinds


def test_the_time_budget_ends_a_run(tmp_path):
    assert train(tmp_path, seconds=1e-6, epochs=10**6)["steps"] == 1


def test_train_evaluate_and_predict_by_characters(tmp_path):
    text, out = tmp_path / "text.txt", tmp_path / "lm"
    text.write_text("猫吃鱼\r\n\r\n狗吃肉\r\n" * 40, encoding="utf-8-sig")
    files = ("--train", text, "--dev", text, "--out", out)
    _, log = run("lm", "train", "--arch", "TCN", "--epochs", 5, "--sentences", *files)
    assert "240 characters in 80 lines" in log
    assert (out / "lm/loss.png").read_bytes().startswith(b"\x89PNG")
    result = json.loads(run("lm", "evaluate", "--model", out, "--test", text, "--json")[0])
    assert result["tokens"] == 320
    assert result["perplexity"] == pytest.approx(math.exp(result["cross_entropy"]))
    assert result["perplexity"] < 2
    assert run("lm", "predict", "--model", out, "--top", 1, "猫吃")[0].startswith("鱼\t")
    assert "has no segmenter" in run("translate", "--model", out, status=1)[1]


def test_a_translation_model_is_not_replaced_by_a_language_model(model, toy_data):
    files = ("--train", toy_data / "train.zh", "--dev", toy_data / "test.zh", "--out", model)
    assert "would be lost" in run("lm", "train", "--arch", "gru", *files, status=1)[1]
