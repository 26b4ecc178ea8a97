"""Starts a model's services under Docker Compose. It needs no package, not even Tilmach."""

import argparse
import json
import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

DEPLOY = Path(__file__).resolve().parent
DEMO = DEPLOY.parent / "build" / "demo"
ENV_FILE = DEPLOY / ".env"
KEY = "TILMACH_API_KEY"
IMAGE_USER = 10001
USUAL_DECODERS = ("decoder-word", "decoder-stem", "decoder-morpheme")  # these have no profile
# The others, by the profile that starts each.
OTHER_SERVICES = {
    "decoder-subword": "decoder-subword",
    "decoder-character": "decoder-character",
    "decoder-seq2seq": "seq2seq",
    "lm": "lm",
    "decoder-pretrained": "pretrained",
    "decoder-chat": "chat",
    "recognizer": "recognizer",
}


def read_manifest(model: Path) -> tuple[list[str], str]:
    """The services that vary from model to model, and a stamp that retraining changes."""
    try:
        manifest = json.loads((model / "manifest.json").read_bytes())
        services = [f"decoder-{system}" for system in manifest["systems"]]
        parts = {name.partition("/")[0] for name in manifest["checksums"]}
        services += [name for name in ("lm", "recognizer") if name in parts]
        # A running container keeps the folder that it mounted, even when another has its name.
        return services, f"{manifest['model_id']}-{model.stat().st_ino}"
    except (OSError, ValueError, KeyError, TypeError):
        sys.exit(f"error: {model} is not a model: its manifest.json cannot be read")


def read_env(path: Path) -> dict[str, str]:
    """Each line, by its variable, so that what the operator wrote is kept as it is."""
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    return {line.partition("=")[0].strip(): line for line in lines}


def value_in(lines: dict[str, str], name: str) -> str:
    return lines.get(name, "").partition("=")[2].strip().strip("'\"").replace("\\'", "'")


def update_env(path: Path, values: dict[str, str]) -> None:
    """Also sets them here: Compose prefers the environment, where make puts MODEL as typed."""
    os.environ.update(values)
    escaped = {name: value.replace("'", "\\'") for name, value in values.items()}
    lines = read_env(path) | {name: f"{name}='{value}'" for name, value in escaped.items()}
    path.touch(0o600)
    path.write_text("".join(f"{line}\n" for line in lines.values()), encoding="utf-8")


def compose(gpu: bool, *words: str) -> None:
    files = [f"--file={DEPLOY / name}" for name in ["compose.yaml"] + ["compose.gpu.yaml"] * gpu]
    if status := subprocess.run(["docker", "compose", *files, *words], check=False).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `up`.")
    parser.add_argument(
        "--model", type=Path, help="the last one if absent, and at first the demo's"
    )
    parser.add_argument("--gpu", action="store_true")
    arguments, options = parser.parse_known_args()
    if not shutil.which("docker"):
        sys.exit("error: this needs Docker with Compose. `make serve` runs the demo without it.")
    known = read_env(ENV_FILE)
    # A link is remembered as a link, so that the next `make up` sees where it points by then.
    last = value_in(known, "MODEL_NAME") or value_in(known, "MODEL") or DEMO / "model"
    named = (arguments.model or Path(last)).expanduser().absolute()
    model = named.resolve()
    key = os.environ.get(KEY) or value_in(known, KEY) or secrets.token_urlsafe(24)
    # The caller can read a private model. No container runs as root, even for root.
    owner = f"{os.getuid()}:{os.getgid()}" if os.getuid() else str(IMAGE_USER)
    update_env(ENV_FILE, {KEY: key, "OWNER": owner})
    if model == (DEMO / "model").resolve() and not model.exists():
        DEMO.mkdir(parents=True, exist_ok=True)
        if not os.getuid():
            os.chown(DEMO, IMAGE_USER, IMAGE_USER)
        compose(False, "run", "--build", "--rm", "train-demo")
    needed, stamp = read_manifest(model)
    profiles = ",".join(name for name in needed if name not in USUAL_DECODERS)
    paths = {"MODEL": str(model), "MODEL_NAME": str(named)}
    update_env(ENV_FILE, {**paths, "MODEL_STAMP": stamp, "COMPOSE_PROFILES": profiles})
    scales = (f"--scale={name}=0" for name in USUAL_DECODERS if name not in needed)
    compose(arguments.gpu, "up", "--build", "--detach", "--wait", *scales, *options)
    # `up` leaves alone the containers of a profile that only the previous model needed.
    if unused := [service for profile, service in OTHER_SERVICES.items() if profile not in needed]:
        compose(False, "--profile=*", "rm", "--stop", "--force", *unused)
    port = os.environ.get("HTTP_PORT") or value_in(known, "HTTP_PORT") or 5000
    print(f"Serving {model} at http://127.0.0.1:{port}/\nIts key: {KEY}={key}")


if __name__ == "__main__":
    main()
