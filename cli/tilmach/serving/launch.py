"""Starts `tilmach` from Python, as the supervisor, the demo and the benchmarks do."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tilmach.serving.standalone import parse_announcement
from tilmach_common.errors import UnavailableError

# -P keeps modules in the working directory from shadowing ours.
TILMACH = (sys.executable, "-P", "-m", "tilmach")


@contextlib.contextmanager
def running_server(model: Path) -> Iterator[tuple[int, str]]:
    """Serves a model on free loopback ports. Yields the process id and the gRPC address."""
    command = [*TILMACH, "serve", f"--model={model}", "--port=0", "--http-port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline() if process.stdout else ""
            if not line:
                raise UnavailableError("the services could not start")
            yield process.pid, parse_announcement(line)["grpc"]
        finally:
            process.terminate()
