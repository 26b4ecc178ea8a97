import asyncio
import threading

import pytest
import torch

from tilmach_common.errors import DeadlineError, OverloadedError
from tilmach_common.neural.work_queue import MOST_REQUESTS, WorkQueue


def together(work, requests, batch_tokens=100, timeout=30):
    async def run():
        queue = WorkQueue(batch_tokens)
        calls = (queue.run(work, items, len, timeout) for items in requests)
        return await asyncio.gather(*calls, return_exceptions=True)

    return asyncio.run(run())


def test_requests_share_batches_of_bounded_size():
    sizes = []

    def work(items):
        sizes.append(len(items))
        return [item.upper() for item in items]

    requests = [["ab", "cd"]] * 10 + [["ef"] * 50]
    assert together(work, requests, 60) == [["AB", "CD"]] * 10 + [["EF"] * 50]
    assert sizes == [20, 20, 20, 10]


def test_a_batch_that_does_not_fit_in_memory_is_split():
    def work(items):
        if len(items) > 2 or "huge" in items:
            raise torch.OutOfMemoryError
        return items

    good, bad = together(work, [list("abcdefg"), ["huge"]])
    assert good == list("abcdefg")
    assert isinstance(bad, OverloadedError)


def test_a_fault_reaches_only_its_own_request():
    first, bad, last = together(lambda items: list(map(int, items)), [["1"], ["x"], ["3"]])
    assert (first, type(bad), last) == ([1], ValueError, [3])


def test_a_full_queue_refuses_at_once():
    replies = together(list, [["a"]] * (MOST_REQUESTS + 5))
    assert replies[:MOST_REQUESTS] == [["a"]] * MOST_REQUESTS
    assert all(isinstance(reply, OverloadedError) for reply in replies[MOST_REQUESTS:])


def test_an_expired_request_is_not_worked_on_further():
    release, seen = threading.Event(), []

    def work(items):
        seen.extend(items)
        release.wait(30)
        return items

    async def run():
        queue = WorkQueue(2)
        with pytest.raises(DeadlineError):
            await queue.run(work, ["a", "b", "c"], len, 0.05)
        release.set()
        return await queue.run(work, ["d"], len, 30)

    assert asyncio.run(run()) == ["d"]
    assert seen == ["a", "d"]
