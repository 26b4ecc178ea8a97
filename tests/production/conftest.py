import pytest

from cluster import Cluster
from support.toy_corpus import TEST


@pytest.fixture(scope="session")
def texts():
    return [source for source, _ in TEST]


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
