"""Runs each service of a model as a `tilmach serve SERVICE` process, and keeps it running."""

import asyncio
import contextlib
import os
import signal
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping, Sequence
from pathlib import Path

from tilmach.client import TLS_SCHEME
from tilmach.serving.access import load_keys
from tilmach.serving.launch import TILMACH
from tilmach.serving.options import GatewayOptions
from tilmach.serving.pairs import load_manifests
from tilmach.serving.services import own_services
from tilmach.serving.standalone import SUPERVISED, announce, parse_announcement
from tilmach_common.console import say
from tilmach_common.errors import UnavailableError
from tilmach_common.model.manifest import LM
from tilmach_common.rpc.server import GRACE_SECONDS
from tilmach_gateway.backends.protocols import GATEWAY

_LONGEST_PAUSE = 30.0  # seconds before a restart


async def supervise(models: Sequence[Path], lms: Sequence[Path], options: GatewayOptions) -> None:
    """Serves until a signal comes. `lms` are language models that stand on their own."""
    load_keys(options)  # to refuse at once, and not when every model has loaded
    children = _Children()
    running = asyncio.create_task(_run(children, models, lms, options))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # under nohup
            asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    try:
        with contextlib.suppress(asyncio.CancelledError):
            await running
    finally:
        await children.stop()


async def _run(
    children: "_Children", models: Sequence[Path], lms: Sequence[Path], options: GatewayOptions
) -> None:
    manifests, commands, links = load_manifests(models), {}, {}
    scorers = []
    for model, (pair, manifest) in zip(models, manifests.items(), strict=True):
        prefix = f"{pair}/" if len(models) > 1 else ""
        for name, (words, link) in own_services(model, manifest).items():
            commands[prefix + name], links[prefix + name] = [*words, "--port=0"], link
        scorers += [model] if manifest.files(LM) else []
    if scorers or lms:
        commands[LM] = [LM, "--port=0", *(f"--model={path}" for path in (*scorers, *lms))]
        links[LM] = "--lm="
    if (first := options.metrics_port) is not None:
        for offset, name in enumerate(sorted(commands), 1):
            commands[name].append(f"--metrics-port={first and first + offset}")
    ready = await children.start(commands)
    gateway = ["gateway", *(f"--model={model}" for model in models), *options.arguments()]
    gateway += (link + ready[name]["grpc"] for name, link in links.items())
    public = (await children.start({GATEWAY: gateway}))[GATEWAY]
    announce(**public)
    web, scheme = ("https", TLS_SCHEME) if options.tls else ("http", "")
    say(
        f"Translating {', '.join(manifests)}. Ctrl-C stops the services. Open "
        f"{web}://{public['http']}/ or try: tilmach translate --server {scheme}{public['grpc']}"
    )
    await children.keep_alive()


class _Children:
    def __init__(self) -> None:
        self._processes: dict[str, Process] = {}
        self._commands: dict[str, list[str]] = {}  # that start each again at the same address

    async def start(self, commands: Mapping[str, list[str]]) -> dict[str, dict[str, str]]:
        """Starts services side by side, and returns their addresses when all are ready."""
        for name, words in commands.items():
            self._processes[name] = await asyncio.create_subprocess_exec(
                *(*TILMACH, "serve", *words),
                stdin=PIPE,
                stdout=PIPE,
                env=os.environ | {SUPERVISED: "1"},
                process_group=0,  # so that Ctrl-C reaches only the supervisor
            )
        addresses = {}
        for name, words in commands.items():
            stdout = self._processes[name].stdout
            line = await stdout.readline() if stdout else b""
            if not line:
                raise UnavailableError(f"{name} could not start")
            addresses[name] = parse_announcement(line.decode())
            ports = (
                f"--{kind}-port={address.rpartition(':')[2]}".replace("grpc-", "")
                for kind, address in addresses[name].items()
            )
            self._commands.setdefault(name, [*words, *ports])
        return addresses

    async def keep_alive(self) -> None:
        async with asyncio.TaskGroup() as group:
            for name in self._processes:
                group.create_task(self._restart_when_ended(name))

    async def stop(self) -> None:
        # The gateway goes first, because its last calls still need the others.
        if gateway := self._processes.pop(GATEWAY, None):
            await _stop(gateway)
        await asyncio.gather(*map(_stop, self._processes.values()))

    async def _restart_when_ended(self, name: str) -> None:
        pause = 0.0
        while True:
            started = time.monotonic()
            status = await self._processes[name].wait()
            say(f"{name} ended with status {status}, and is started again")
            # One that keeps failing must not take the cores from the others.
            pause = 0.0 if time.monotonic() - started > _LONGEST_PAUSE else 2 * pause + 0.25
            await asyncio.sleep(min(pause, _LONGEST_PAUSE))
            with contextlib.suppress(UnavailableError):
                await self.start({name: self._commands[name]})


async def _stop(child: Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        child.terminate()
    try:
        await asyncio.wait_for(child.wait(), GRACE_SECONDS + 5)
    except TimeoutError:
        child.kill()
        await child.wait()
