"""Callers that keep a gateway busy, and check every reply."""

import itertools
import threading
import time
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Self

import tilmach

RIGHT, WRONG, DEGRADED = "right", "wrong", "degraded"


class Traffic:
    """Each caller sends one text, and the next when it has the answer."""

    def __init__(
        self, address: str, expected: Mapping[str, Collection[str]], callers: int = 8
    ) -> None:
        self.results: Counter[str] = Counter()  # also by the code of a failure
        self.slowest = 0.0
        self._translator, self._expected = tilmach.connect(address, timeout=60), expected
        self._texts, self._lock, self._running = itertools.cycle(expected), threading.Lock(), True
        self._callers = [threading.Thread(target=self._call) for _ in range(callers)]

    def __enter__(self) -> Self:
        for caller in self._callers:
            caller.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._running = False
        for caller in self._callers:
            caller.join()
        self._translator.close()

    def wait_for(self, requests: int) -> None:
        """Until so many more have ended."""
        goal = self._count() + requests
        while self._count() < goal:
            time.sleep(0.01)

    def _count(self) -> int:
        with self._lock:
            return self.results.total()

    def _call(self) -> None:
        while self._running:
            with self._lock:
                text = next(self._texts)
            started = time.perf_counter()
            try:
                [reply] = self._translator.translate_batch([text], ignore_memory=True)
            except tilmach.TilmachError as error:
                result = error.code
            else:
                whole = RIGHT if reply.text in self._expected[text] else WRONG
                result = DEGRADED if reply.missing_services and reply.text else whole
            with self._lock:
                self.results[result] += 1
                self.slowest = max(self.slowest, time.perf_counter() - started)


def expected_from(address: str, texts: Collection[str]) -> dict[str, set[str]]:
    """What a whole and undisturbed set of services answers."""
    with tilmach.connect(address) as translator:
        replies = translator.translate_batch(texts, ignore_memory=True, require_all_services=True)
    return {text: {reply.text} for text, reply in zip(texts, replies, strict=True)}
