from functools import partial

import pytest

from tilmach_common.neural.training import History
from tilmach_seq2seq.settings import Arch, Seq2seqOptions
from tilmach_training.steps.attention_model import advice_on_time
from tilmach_training.steps.neural_run import shown_run


@pytest.mark.parametrize(
    ("minutes", "epochs", "advised"),
    [(30, 60, "120."), (30, 6, "72."), (30, 2, None), (60, 60, None)],
)
def test_too_short_a_time_limit_is_named_once(minutes, epochs, advised, tmp_path, capsys):
    advise = partial(advice_on_time, Seq2seqOptions(Arch.LSTM, minutes, epochs))
    with shown_run("network", minutes, epochs, tmp_path, advise) as run:
        for done in ([], [1], [1], [1, 2]):  # of 12 minutes each
            run.report(0.5, History(1, 720 * len(done), done, done, done))
    said = [
        line.split()[-1] for line in capsys.readouterr().err.splitlines() if "--seq2seq" in line
    ]
    assert said == ([advised] if advised else [])
