import pytest

from support.processes import run, serving, train_arguments
from support.toy_corpus import write_corpus

MONGOLIAN = {"ном": "书", "талх": "面包", "цэцэг": "花", "ус": "水", "сүү": "牛奶", "цай": "茶"}


@pytest.fixture(scope="session")
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("state")


@pytest.fixture(scope="session")
def site(fixed_model, neural_model, state):
    """The addresses of a server with two pairs, two language models and an example sentence."""
    pairs = [
        (f"{a} ба {b}", f"{MONGOLIAN[a]}和{MONGOLIAN[b]}") for a in MONGOLIAN for b in MONGOLIAN
    ]
    corpus = write_corpus(state / "corpus", pairs, ("mn", "zh"))
    run(*train_arguments(corpus, state / "mn", "--granularity", "word", source="mn"))
    (state / "examples").write_text("ئوقۇغۇچى گۈلنى ئالدى.\n", encoding="utf-8")
    models = ("--model", fixed_model, "--model", state / "mn", "--lm-model", neural_model)
    options = ("--state", state, "--examples", state / "examples", "--http-port", 0)
    with serving(*models, *options) as (_, addresses):
        yield addresses
