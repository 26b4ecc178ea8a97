"""A model's services on loopback, with replicas that can be stopped, frozen and replaced."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tilmach.serving.launch import TILMACH
from tilmach.serving.services import own_services
from tilmach.serving.standalone import SUPERVISED, parse_announcement
from tilmach_common.media import RECOGNIZER
from tilmach_common.model.manifest import LM, Manifest
from tilmach_gateway.backends.protocols import GATEWAY


class Replica:
    """A process that is started at once, and keeps its ports when it is started again."""

    def __init__(self, words: Sequence[str], env: Mapping[str, str], log: Path | None) -> None:
        self._words, self._env, self._log = list(words), {**os.environ, **env}, log
        self.addresses: dict[str, str] = {}
        self.launch()

    def launch(self) -> None:
        port = self.addresses.get("grpc", ":0").rpartition(":")[2]
        with (self._log or Path(os.devnull)).open("ab") as log:
            self.process = subprocess.Popen(
                [*TILMACH, "serve", *self._words, f"--port={port}", "--metrics-port=0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log if self._log else None,
                text=True,
                env=self._env | {SUPERVISED: "1"},
            )

    def wait_until_ready(self) -> None:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise RuntimeError(f"{' '.join(self._words)} could not start")
        self.addresses = parse_announcement(line)

    def end(self, how: signal.Signals = signal.SIGTERM) -> int:
        with self.process:
            self.process.send_signal(how)
            self.process.send_signal(signal.SIGCONT)
            return self.process.wait(60)

    def start_again(self) -> None:
        self.launch()
        self.wait_until_ready()

    @property
    def usage(self) -> psutil.Process:
        return psutil.Process(self.process.pid)

    @property
    def cpu_seconds(self) -> float:
        return sum(self.usage.cpu_times()[:2])

    @property
    def private_bytes(self) -> int:
        """Pages of the mapped model are left out: they belong to the system's cache."""
        used = self.usage.memory_info()
        return used.rss - used.shared

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples that have these labels."""
        text = httpx.get(f"http://{self.addresses['metrics']}/metrics", trust_env=False).text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )


class Cluster:
    """`replicas` is a count for every service, or for some by name."""

    def __init__(
        self,
        model: Path,
        replicas: int | Mapping[str, int] = 1,
        *,
        gateway: Sequence[str] = (),
        everywhere: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        log: Path | None = None,
    ) -> None:
        self._model, self._replicas = model, replicas
        self._gateway, self._everywhere, self._env, self._log = gateway, everywhere, env or {}, log
        self.services: dict[str, list[Replica]] = {}

    def __enter__(self) -> Self:
        manifest, where = Manifest.load(self._model), f"--model={self._model}"
        needed = own_services(self._model, manifest)
        if not manifest.files(RECOGNIZER):  # as in containers
            needed.pop(RECOGNIZER, None)
        if manifest.files(LM):
            needed[LM] = [LM, where], "--lm="
        try:
            self._start({name: words for name, (words, _) in needed.items()})
            links = [link + self.address(name) for name, (_, link) in needed.items()]
            self._start({GATEWAY: [GATEWAY, where, "--http-port=0", *links, *self._gateway]})
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        for replica in self.all():
            replica.end(signal.SIGKILL)

    def __getitem__(self, name: str) -> Replica:
        return self.services[name][0]

    def all(self) -> list[Replica]:
        return [replica for own in self.services.values() for replica in own]

    def address(self, name: str = GATEWAY) -> str:
        return ",".join(replica.addresses["grpc"] for replica in self.services[name])

    def _start(self, commands: Mapping[str, Sequence[str]]) -> None:
        counts = self._replicas
        for name, words in commands.items():
            count = counts if isinstance(counts, int) else counts.get(name, 1)
            self.services[name] = [
                Replica([*words, *self._everywhere], self._env, self._log) for _ in range(count)
            ]
        for name in commands:
            for replica in self.services[name]:
                replica.wait_until_ready()
