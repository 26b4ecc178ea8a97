import pytest

from support.postgresql import Server, find_programs


@pytest.fixture(scope="session")
def postgresql():
    if not (programs := find_programs()):
        pytest.skip("PostgreSQL's server is not installed")
    with Server(programs) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def any_state(request, tmp_path):
    """An empty state of each kind."""
    if request.param == "sqlite":
        return tmp_path / "state"
    return request.getfixturevalue("postgresql").new_state()
