"""`make up` through real make, with a stand-in for docker that asks Compose what it would start."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import up

# It reaches no Docker engine: `config` only reads the files and the environment.
DOCKER = """#!/bin/sh
shift
echo "$@" >> "$RECORDS/calls"
if [ "$2" = up ]; then
  docker-compose "$1" config --format=json > "$RECORDS/config"
  docker-compose "$1" config --hash='*' > "$RECORDS/hashes"
fi
"""

pytestmark = pytest.mark.skipif(
    not (shutil.which("make") and shutil.which("docker-compose")),
    reason="make and docker-compose must be on the path",
)


class Checkout:
    """A copy of the files that `make up` uses."""

    def __init__(self, root):
        self.root, self._records = root / "my tilmach", root
        shutil.copytree(up.DEPLOY, self.root / "deploy", ignore=shutil.ignore_patterns(".env"))
        shutil.copy(up.DEPLOY.parent / "Makefile", self.root)
        (self.root / "native").mkdir()
        (root / "docker").write_text(DOCKER)
        (root / "docker").chmod(0o755)
        self._env = {"PATH": f"{root}:{os.environ['PATH']}", "RECORDS": root, "HOME": root}

    def make(self, *words):
        command = ["make", f"PYTHON={sys.executable}", *words]
        return subprocess.run(
            command, cwd=self.root, env=self._env, capture_output=True, text=True, check=False
        )

    def up(self, *words):
        """Each service's hash. Compose replaces a container if, and only if, that has changed."""
        result = self.make("up", *words)
        assert result.returncode == 0, result.stderr
        return dict(map(str.split, self.record("hashes").splitlines()))

    def record(self, name):
        return (self._records / name).read_text()

    def later_config(self):
        """What plain `docker compose` sees afterwards."""
        command = ["docker-compose", "--file=deploy/compose.yaml", "config", "--format=json"]
        return subprocess.check_output(command, cwd=self.root, env=self._env, text=True)


def mounted(config):
    services = json.loads(config)["services"].values()
    [source] = {v["source"] for s in services for v in s["volumes"] if v["target"] == "/model"}
    return Path(source.replace("$$", "$"))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path.resolve())


@pytest.mark.parametrize("name", ["model", "./models/my model/", "../Ann's #2 مودېل", "~/model"])
def test_the_model_that_was_named_is_mounted(checkout, small_model, name):
    place = checkout.root / name.replace("~", "..")
    model = shutil.copytree(small_model, place).resolve()
    hashes = checkout.up(f"MODEL={name}")
    assert mounted(checkout.record("config")) == model
    assert mounted(checkout.later_config()) == model
    assert checkout.up() == hashes


def test_retraining_replaces_every_container(checkout, small_model, fixed_model):
    model = shutil.copytree(fixed_model, checkout.root / "model")
    first = checkout.up("MODEL=model")
    assert {"lm", "seq2seq", "decoder-subword"} <= first.keys()

    shutil.copytree(small_model, model, dirs_exist_ok=True)
    second = checkout.up("MODEL=model")
    assert not set(first.values()) & set(second.values())
    assert first.keys() - second.keys() == {"lm", "seq2seq", "decoder-subword"}
    assert checkout.record("calls").endswith(
        "rm --stop --force decoder-subword decoder-character "
        "seq2seq lm pretrained chat recognizer\n"
    )

    # Training may make the same model again, but the folder that was mounted is gone.
    model.rename(checkout.root / "replaced")
    shutil.copytree(small_model, model)
    assert not set(second.values()) & set(checkout.up("MODEL=model").values())


def test_a_link_is_followed_anew_each_time(checkout, small_model, fixed_model):
    current = checkout.root / "current"
    current.symlink_to(small_model)
    checkout.up("MODEL=current")
    current.unlink()
    current.symlink_to(fixed_model)
    checkout.up()
    assert mounted(checkout.record("config")) == fixed_model.resolve()


def test_a_wrong_path_is_refused_and_the_last_model_is_remembered(checkout, small_model):
    hashes = checkout.up(f"MODEL={small_model}")
    result = checkout.make("up", "MODEL=absent")
    assert result.returncode
    assert "absent is not a model" in result.stderr
    assert checkout.up() == hashes
