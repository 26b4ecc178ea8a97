import contextlib

import pytest

from support.memories import with_memory


@pytest.fixture
def memory_state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def memory(fixed_model, memory_state):
    """Opens the toy Uyghur model with these pairs. All that one test opens share corrections."""
    with contextlib.ExitStack() as stack:
        yield lambda *pairs, target="": stack.enter_context(
            with_memory(fixed_model, pairs, state=memory_state, target=target)
        )
