import os
from pathlib import Path

import pytest
from hypothesis import settings

import tilmach
from cluster import Cluster
from support import toy_corpus
from support.processes import run, serving, train_arguments

pytest_plugins = ["support.recognizers"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The tests' networks are too small to gain from threads, and lose much by them on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# So that every model that a test trains is the same each time.
os.environ["PYTHONPATH"] = str(Path(__file__).parent / "support" / "steady_aligner")
# Or the tests would write to a developer's real corrections.
os.environ.pop("TILMACH_STATE", None)

MONGOLIAN = {"ном": "书", "талх": "面包", "цэцэг": "花", "ус": "水", "сүү": "牛奶", "цай": "茶"}
SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "moses-reference").is_dir():
        pytest.skip("the reference data is not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    toy_corpus.write_corpus(folder / "train", toy_corpus.TRAIN)
    toy_corpus.write_corpus(folder / "test", toy_corpus.TEST)
    (folder / "morphology.tsv").write_text(toy_corpus.morphology(), encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def model(toy_data):
    """Trained by the real command, then moved: a model may not depend on where it was made."""
    morphology = ("--morphology", toy_data / "morphology.tsv")
    run(*train_arguments(toy_data / "train", toy_data / "first", *morphology, "--vote", "word"))
    return (toy_data / "first").rename(toy_data / "model")


@pytest.fixture(scope="session")
def fixed_model():
    """Stored, so that its words do not change when training does."""
    return Path(__file__).parent / "data" / "format-2"


@pytest.fixture(scope="session")
def neural_model(model, toy_data):
    """A new version of the model, with both neural parts."""
    networks = ("--lm", "tcn", "--lm-epochs", 3, "--seq2seq", "--seq2seq-epochs", 12)
    run(*train_arguments(toy_data / "train", toy_data / "neural", "--from", model, *networks))
    return toy_data / "neural"


@pytest.fixture(scope="session")
def embedded(model):
    with tilmach.load(model) as translator:
        yield translator


@pytest.fixture(scope="session")
def english_model(tmp_path_factory):
    """Translates English into Turkish, so that both sides have one script, capitals and spaces."""
    folder = tmp_path_factory.mktemp("english")
    corpus = toy_corpus.write_corpus(folder / "train", toy_corpus.interface_strings(), ("en", "tr"))
    options = ("--train", corpus, "--out", folder / "model", "--vote", "word")
    run("train", "--source", "en", "--target", "tr", *options)
    return folder / "model"


@pytest.fixture(scope="session")
def english(english_model):
    with tilmach.load(english_model) as translator:
        yield translator


@pytest.fixture(scope="session")
def gateway(model):
    """The addresses of a running `tilmach serve`."""
    with serving("--model", model, "--http-port", 0) as (_, addresses):
        yield addresses


@pytest.fixture(scope="session")
def remote(gateway):
    with tilmach.connect(gateway["grpc"]) as translator:
        yield translator


@pytest.fixture(scope="session")
def texts():
    return [source for source, _ in toy_corpus.TEST]


@pytest.fixture(scope="session")
def small_model(fixed_model):
    """Three systems and no network, so its services start quickly."""
    return fixed_model.with_name("format-1")


@pytest.fixture(scope="module")
def cluster(small_model, tmp_path_factory):
    """One replica of each service. A test leaves them all running."""
    state = tmp_path_factory.mktemp("state")
    with Cluster(small_model, gateway=[f"--state={state}"]) as running:
        yield running


@pytest.fixture(scope="session")
def state(tmp_path_factory):
    return tmp_path_factory.mktemp("state")


@pytest.fixture(scope="session")
def site(fixed_model, neural_model, state):
    """The addresses of a server with two pairs, two language models and an example sentence."""
    pairs = [
        (f"{a} ба {b}", f"{MONGOLIAN[a]}和{MONGOLIAN[b]}") for a in MONGOLIAN for b in MONGOLIAN
    ]
    corpus = toy_corpus.write_corpus(state / "corpus", pairs, ("mn", "zh"))
    run(*train_arguments(corpus, state / "mn", "--granularity", "word", source="mn"))
    (state / "examples").write_text("ئوقۇغۇچى گۈلنى ئالدى.\n", encoding="utf-8")
    models = ("--model", fixed_model, "--model", state / "mn", "--lm-model", neural_model)
    options = ("--state", state, "--examples", state / "examples", "--http-port", 0)
    with serving(*models, *options) as (_, addresses):
        yield addresses
