"""Runs one `tilmach serve SERVICE` process, and keeps it running."""

import asyncio
import contextlib
import os
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence

import msgspec

from tilmach.serving.launch import TILMACH
from tilmach.serving.standalone import SUPERVISED, parse_announcement
from tilmach_common.console import say
from tilmach_common.errors import UnavailableError
from tilmach_common.rpc.server import GRACE_SECONDS

_LONGEST_PAUSE = 30.0  # seconds before a restart


class Child:
    """A service that is started again, at the same address, whenever it ends."""

    def __init__(self, name: str, words: Sequence[str], first_order: object = None) -> None:
        self.name, self._words = name, list(words)
        self.first_order = first_order  # sent at every start
        self.addresses: dict[str, str] = {}
        self._process: Process | None = None
        self._keeper: asyncio.Task[None] | None = None
        self._ready = asyncio.Event()

    async def start(self) -> None:
        """Returns when the service is ready."""
        await self._launch()
        for kind, address in self.addresses.items():
            self._words.append(f"--{kind}-port={address.rpartition(':')[2]}".replace("grpc-", ""))
        self._keeper = asyncio.create_task(self._restart_when_ended())

    def serve_metrics(self, port: int) -> None:
        """For a service that started while its predecessor still had the port."""
        if (option := f"--metrics-port={port}") not in self._words:
            self._words.append(option)
            self._send(port)

    async def order(self, order: object) -> asyncio.StreamReader:
        """Returns the stream of its answers, which ends if the process does."""
        await self._ready.wait()
        self._send(order)
        return self._output()

    async def stop(self) -> None:
        if self._keeper:
            self._keeper.cancel()
        if not (process := self._process):
            return
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        try:
            await asyncio.wait_for(process.wait(), GRACE_SECONDS + 5)
        except TimeoutError:
            process.kill()
            await process.wait()

    async def _launch(self) -> None:
        self._process = await asyncio.create_subprocess_exec(
            *(*TILMACH, "serve", *self._words),
            stdin=PIPE,
            stdout=PIPE,
            env=os.environ | {SUPERVISED: "1"},
            process_group=0,  # so that Ctrl-C reaches only the supervisor
        )
        if self.first_order:
            self._send(self.first_order)
        if not (line := await self._output().readline()):
            raise UnavailableError(f"{self.name} could not start")
        self.addresses = parse_announcement(line.decode())
        self._ready.set()

    async def _restart_when_ended(self) -> None:
        pause = 0.0
        while self._process:
            started = time.monotonic()
            status = await self._process.wait()
            self._ready.clear()
            say(f"{self.name} ended with status {status}, and is started again")
            # One that keeps failing must not take the cores from the others.
            pause = 0.0 if time.monotonic() - started > _LONGEST_PAUSE else 2 * pause + 0.25
            await asyncio.sleep(min(pause, _LONGEST_PAUSE))
            with contextlib.suppress(UnavailableError, OSError):
                await self._launch()

    def _send(self, order: object) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.write(msgspec.json.encode(order) + b"\n")

    def _output(self) -> asyncio.StreamReader:
        if not (self._process and self._process.stdout):
            raise UnavailableError(f"{self.name} has not been started")
        return self._process.stdout
