"""The rules for translated files, in a gateway's memory and in PostgreSQL."""

import asyncio

import pytest

from tilmach_common.errors import OverloadedError
from tilmach_gateway.api.http import downloads
from tilmach_gateway.api.http.downloads import Download, Downloads
from tilmach_gateway.memory.corrections import Corrections

FILE = Download("me", "文\0.txt", b"\0\xff" * 5)


@pytest.fixture
def waiting(any_state):
    return Downloads(Corrections(any_state).database)


def test_only_its_sender_gets_a_file_and_only_once(waiting):
    async def scenario():
        token = await waiting.put(FILE)
        assert await waiting.take(token, "another") is None
        assert await waiting.take("\0", "me") is None
        return await asyncio.gather(*(waiting.take(token, "me") for _ in range(4)))

    assert list(filter(None, asyncio.run(scenario()))) == [FILE]


def test_a_file_that_is_not_fetched_is_forgotten_and_leaves_its_room(waiting, monkeypatch):
    monkeypatch.setattr(downloads, "KEPT_SECONDS", 0)
    monkeypatch.setattr(downloads, "MOST_FILES", 1)

    async def scenario():
        token = await waiting.put(FILE)
        await asyncio.sleep(0.01)
        assert await waiting.take(token, "me") is None
        await waiting.put(FILE)

    asyncio.run(scenario())


@pytest.mark.parametrize(("limit", "value"), [("MOST_FILES", 2), ("MOST_BYTES", 29)])
def test_the_files_that_wait_are_bounded(waiting, monkeypatch, limit, value):
    monkeypatch.setattr(downloads, limit, value)

    async def scenario():
        tokens = [await waiting.put(FILE) for _ in range(2)]
        with pytest.raises(OverloadedError):
            await waiting.put(FILE)
        await waiting.take(tokens[0], "me")
        assert await waiting.take(await waiting.put(FILE), "me") == FILE

    asyncio.run(scenario())
