"""Runs each service of a model as a `tilmach serve SERVICE` process, and stops them in order."""

import asyncio
import contextlib
import os
import signal
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping
from pathlib import Path

from tilmach.console import say
from tilmach.serving.launch import TILMACH
from tilmach.serving.standalone import SUPERVISED, announce, parse_announcement
from tilmach_common.errors import UnavailableError
from tilmach_common.manifest import Manifest
from tilmach_common.server import GRACE_SECONDS, Address
from tilmach_gateway.backends import COMBINER, SEGMENTER, decoder_name

_GATEWAY = "gateway"


async def supervise(model: Path, grpc: Address, http: Address) -> None:
    """Serves until a signal comes. If a service ends, the others are stopped and this fails."""
    children = _Children(model)
    running = asyncio.create_task(children.run(grpc, http))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # under nohup
            asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    try:
        with contextlib.suppress(asyncio.CancelledError):
            await running
    finally:
        await children.stop()


class _Children:
    def __init__(self, model: Path) -> None:
        self._model = model
        self._processes: dict[str, Process] = {}

    async def run(self, grpc: Address, http: Address) -> None:
        manifest = Manifest.load(self._model)
        commands = {SEGMENTER: ["segmenter"], COMBINER: ["combiner"]} | {
            decoder_name(system): ["decoder", f"--system={system}"] for system in manifest.systems
        }
        ready = await self._start({name: [*words, "--port=0"] for name, words in commands.items()})
        gateway = [
            *("gateway", f"--host={grpc.host}", f"--port={grpc.port}", f"--http-port={http.port}"),
            f"--segmenter={ready[SEGMENTER]['grpc']}",
            f"--combiner={ready[COMBINER]['grpc']}",
            *(f"--decoder={name}={ready[decoder_name(name)]['grpc']}" for name in manifest.systems),
        ]
        public = (await self._start({_GATEWAY: gateway}))[_GATEWAY]
        announce(**public)
        say(
            f"Translating {manifest.source_language} to {manifest.target_language}. Ctrl-C stops "
            f"the services. Try: tilmach translate --server {public['grpc']}"
        )
        exits = {asyncio.create_task(child.wait()): name for name, child in self._processes.items()}
        ended, _ = await asyncio.wait(exits, return_when=asyncio.FIRST_COMPLETED)
        raise UnavailableError(f"{exits[ended.pop()]} ended, so the other services were stopped")

    async def stop(self) -> None:
        # The gateway goes first, because its last calls still need the others.
        if gateway := self._processes.pop(_GATEWAY, None):
            await _stop(gateway)
        await asyncio.gather(*map(_stop, self._processes.values()))

    async def _start(self, commands: Mapping[str, list[str]]) -> dict[str, dict[str, str]]:
        """Starts services side by side, and returns their addresses when all are ready."""
        for name, words in commands.items():
            self._processes[name] = await asyncio.create_subprocess_exec(
                *(*TILMACH, "serve", *words, f"--model={self._model}"),
                stdin=PIPE,
                stdout=PIPE,
                env=os.environ | {SUPERVISED: "1"},
                start_new_session=True,  # so that Ctrl-C reaches only the supervisor
            )
        addresses = {}
        for name in commands:
            stdout = self._processes[name].stdout
            line = await stdout.readline() if stdout else b""
            if not line:
                raise UnavailableError(f"{name} could not start")
            addresses[name] = parse_announcement(line.decode())
        return addresses


async def _stop(child: Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        child.terminate()
    try:
        await asyncio.wait_for(child.wait(), GRACE_SECONDS + 5)
    except TimeoutError:
        child.kill()
        await child.wait()
