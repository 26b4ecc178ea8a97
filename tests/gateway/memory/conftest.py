import contextlib

import pytest

from support.memories import with_memory


@pytest.fixture
def memory(fixed_model, tmp_path):
    """Opens the toy Uyghur model with these pairs. All that one test opens share corrections."""
    with contextlib.ExitStack() as stack:
        yield lambda *pairs, target="": stack.enter_context(
            with_memory(fixed_model, pairs, state=tmp_path / "state", target=target)
        )
