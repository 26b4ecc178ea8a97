"""Finds a worker that hangs, as on a lost GPU or volume, while its process still answers pings.

Slow work stops when its call ends, so only work that outlives its call counts.
"""

import time
from concurrent.futures import Future
from typing import Any

STUCK_SECONDS = 30.0

_abandoned: dict[Future[Any], float] = {}


def abandon(job: Future[Any]) -> None:
    """A call has ended, and this job should soon end too."""
    if job.running():
        _abandoned.setdefault(job, time.monotonic())
        job.add_done_callback(lambda _: _abandoned.pop(job, None))


def is_stuck() -> bool:
    return any(time.monotonic() - since > STUCK_SECONDS for since in _abandoned.copy().values())
