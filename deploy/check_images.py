"""Builds every image with buildah, and runs what compose.yaml describes without a Docker engine.

Run it as root, with buildah, ip and docker-compose on the path. Each service gets a network
namespace of its own, under its name in compose.yaml.
"""

import argparse
import contextlib
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tilmach
from up import DEPLOY, IMAGE_USER, KEY, USUAL_DECODERS, read_manifest

Service = dict[str, Any]  # as `docker-compose config` writes it

_START_SECONDS = 120
_FORBIDDEN = {
    "a compiler": ("command -v cc || command -v gcc || command -v g++", ()),
    "PyTorch": ("python -c 'import torch'", ("lm", "recognizer")),
    "the GPL aligner": ("python -c 'import eflomal'", ("train",)),
    "the web server": ("python -c 'import fastapi'", ("gateway", "train")),
    "root's powers": ('test "$(id -u)" = 0', ()),
}


def output(*command: str, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.strip()


class Container:
    def __init__(
        self,
        service: Service,
        scratch: Path,
        cleanup: contextlib.ExitStack,
        hosts: Sequence[str] = (),
    ) -> None:
        self.target = service["build"]["target"]
        image = f"tilmach-{self.target}"
        self._name = output("buildah", "from", "--quiet", *hosts, image)
        cleanup.callback(output, "buildah", "rm", self._name)
        config = json.loads(output("buildah", "inspect", "--type=image", image))["Docker"]["config"]
        self.command = [*(service.get("entrypoint") or config["Entrypoint"]), *service["command"]]
        self.health_check = config.get("Healthcheck", {}).get("Test", [])[1:]
        self.prefix: list[str] = []
        self.options = [f"--env={k}={v}" for k, v in service.get("environment", {}).items()]
        for volume in service["volumes"]:
            if volume.get("read_only"):
                self.options.append(f"--volume={volume['source']}:{volume['target']}:ro")
            else:
                own = scratch / Path(volume["source"]).name
                own.mkdir(exist_ok=True)
                os.chown(own, IMAGE_USER, IMAGE_USER)
                self.options.append(f"--volume={own}:{volume['target']}")
        # buildah has no read-only root, but these are all that the image's user could write to.
        closed = Path(tempfile.mkdtemp(dir=scratch))
        for folder in {"/tmp", "/var/tmp", "/run/lock"} - set(service.get("tmpfs", ())):
            self.options.append(f"--volume={closed}:{folder}:ro")

    def words(self, *command: str) -> list[str]:
        run = ["buildah", "run", "--isolation=chroot", *self.options, self._name]
        return [*self.prefix, *run, "--", *command]

    def succeeds(self, *command: str) -> bool:
        return not subprocess.run(self.words(*command), capture_output=True, check=False).returncode

    def check_contents(self) -> None:
        for what, (test, allowed) in _FORBIDDEN.items():
            if self.succeeds("sh", "-c", test) != (self.target in allowed):
                sys.exit(f"the {self.target} image is wrong about {what}")


@contextlib.contextmanager
def network(names: Sequence[str]) -> Iterator[dict[str, tuple[str, str]]]:
    """Each name's namespace and address, on a bridge that leads nowhere else."""
    hub = f"tilmach-{os.getpid()}"
    hosts = {name: (f"{hub}-{name}", f"192.0.2.{n}") for n, name in enumerate(names, 1)}
    with contextlib.ExitStack() as cleanup:
        for space in (hub, *(space for space, _ in hosts.values())):
            output("ip", "netns", "add", space)
            cleanup.callback(output, "ip", "netns", "delete", space)
        output("ip", "-n", hub, "link", "add", "hub", "up", "type", "bridge")
        for number, (space, address) in enumerate(hosts.values()):
            outside = f"link add v{number} up master hub type veth peer name eth0 netns {space}"
            inside = f"address add {address}/24 dev eth0\nlink set eth0 up\nlink set lo up\n"
            output("ip", "-n", hub, *outside.split())
            output("ip", "-n", space, "-batch", "-", stdin=inside)
        yield hosts


def translate_through(services: dict[str, Service], scratch: Path, text: str) -> str:
    with contextlib.ExitStack() as cleanup:
        hosts = cleanup.enter_context(network(list(services)))
        names = [f"--add-host={name}:{address}" for name, (_, address) in hosts.items()]
        running = {}
        for name, service in services.items():
            container = Container(service, scratch, cleanup, names)
            container.check_contents()
            container.prefix = ["ip", "netns", "exec", hosts[name][0]]
            process = cleanup.enter_context(subprocess.Popen(container.words(*container.command)))
            cleanup.callback(process.terminate)
            running[name] = container, process
        give_up = time.monotonic() + _START_SECONDS
        for name, (container, process) in running.items():
            while not container.succeeds(*container.health_check):
                if process.poll() is not None or time.monotonic() > give_up:
                    sys.exit(f"{name} never became healthy")
                time.sleep(1)
            print(f"{name} is healthy")
        client = ("tilmach", "translate", "--server=gateway:50051", "--require-all-services")
        return output(*running["gateway"][0].words(*client, "--no-memory"), stdin=text)


def is_started(profiles: Sequence[str], active: Sequence[str]) -> bool:
    """As Compose decides it: one active profile is enough."""
    return not profiles or any(profile in active for profile in profiles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `bud`.")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--text", required=True, help="a sentence in the model's source language")
    arguments, options = parser.parse_known_args()
    os.environ.update({"MODEL": str(arguments.model.resolve()), KEY: secrets.token_urlsafe()})
    compose = ("docker-compose", f"--file={DEPLOY / 'compose.yaml'}", "--profile=*")
    services = json.loads(output(*compose, "config", "--format=json"))["services"]
    for target in dict.fromkeys(service["build"]["target"] for service in services.values()):
        build = ["buildah", "bud", "--isolation=chroot", "--format=docker", "--layers", *options]
        build += [
            f"--file={DEPLOY / 'Dockerfile'}",
            f"--target={target}",
            f"--tag=tilmach-{target}",
        ]
        subprocess.run([*build, str(DEPLOY.parent)], check=True)

    needed, _ = read_manifest(arguments.model)
    unused = set(USUAL_DECODERS) - set(needed)
    used = {
        name: service
        for name, service in services.items()
        if name not in unused and is_started(service.get("profiles", ()), needed)
    }
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as cleanup:
        got = translate_through(used, Path(folder), arguments.text)
        job = Container(services["train-demo"], Path(folder), cleanup)
        job.check_contents()
        subprocess.run(job.words(*job.command), check=True)
        read_manifest(Path(folder) / "demo" / "model")
    with tilmach.load(arguments.model) as translator:
        [expected] = translator.translate_batch([arguments.text], ignore_memory=True)
    if got != expected.text:
        sys.exit(f"the images translate it as {got}, and this process as {expected.text}")
    print(f"The images translate it as this process does: {got}")


if __name__ == "__main__":
    main()
