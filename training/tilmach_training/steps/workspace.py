"""Builds a model beside its final name, in steps that survive an interruption."""

import contextlib
import copy
import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError, ModelError
from tilmach_common.model.manifest import MANIFEST_NAME, Manifest

_FINGERPRINT = "fingerprint"


def check_replaceable(out: Path) -> None:
    """Only a model may be replaced, and only if it holds none of the user's own files."""
    if not out.exists():
        return
    if not out.is_dir():
        raise InvalidInputError(f"{out} is a file. Choose another --out.")
    try:
        ours = {MANIFEST_NAME, *Manifest.load(out).checksums}
    except ModelError:
        ours = set()
    for path in sorted(out.rglob("*")):
        if not path.is_dir() and path.relative_to(out).as_posix() not in ours:
            raise InvalidInputError(
                f"{path} is not part of a model, and would be lost. Choose another --out."
            )


class Workspace:
    """OUT.partial holds the model so far and the files that only training needs."""

    def __init__(self, out: Path) -> None:
        self._out = out.resolve()
        self._root = self._out.with_name(f"{self._out.name}.partial")
        self.model = self._root / "model"
        self.scratch = self._root / "scratch"
        self._replaced = self._root / "replaced"

    @classmethod
    @contextlib.contextmanager
    def open(cls, out: Path, fingerprint: str | None) -> Iterator["Workspace"]:
        """Keeps the work of an earlier run only if that had the same fingerprint."""
        workspace = cls(out)
        root = workspace._root
        root.mkdir(parents=True, exist_ok=True)
        if any(root.iterdir()) and not (root / _FINGERPRINT).exists():
            raise InvalidInputError(f"{root} is in the way. Move it, or choose another --out.")
        with (root / _FINGERPRINT).open("a+", encoding="ascii") as marker:
            try:
                fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InvalidInputError(f"another run is already training {out}") from None
            workspace._recover()
            marker.seek(0)
            if marker.read() == fingerprint:
                say(f"Resuming from {root}")
            else:
                for folder in (workspace.model, workspace.scratch):
                    _remove(folder)
                marker.truncate(0)
                marker.write(fingerprint or "")
                marker.flush()
            yield workspace

    def within(self, name: str) -> "Workspace":
        """For a model that is published as a folder of this one."""
        inner = copy.copy(self)
        inner.model, inner.scratch = self.model / name, self.scratch / name
        return inner

    def build(self, folder: Path, write: Callable[[Path], object]) -> None:
        """Has `write` fill a folder, unless an earlier run did. It appears whole or not at all."""
        if folder.exists():
            return
        pending = self.scratch / "-".join(("pending", *folder.relative_to(self._root).parts))
        _remove(pending)
        pending.mkdir(parents=True)
        write(pending)
        _flush(pending)
        folder.parent.mkdir(parents=True, exist_ok=True)
        pending.rename(folder)

    def publish(self, manifest: Manifest) -> None:
        manifest.seal(self.model)
        _flush(self.model)
        check_replaceable(self._out)
        if self._out.exists():
            self._out.rename(self._replaced)
        try:
            self.model.rename(self._out)
        finally:
            self._recover()
        _remove(self.scratch)
        shutil.rmtree(self._root)

    def _recover(self) -> None:
        """Puts the old model back if a run ended between moving it aside and moving the new in."""
        if self._replaced.exists() and not self._out.exists():
            self._replaced.rename(self._out)
        _remove(self._replaced)


def _remove(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(folder)


def _flush(folder: Path) -> None:
    """Without this, a power cut could leave a renamed folder of empty files."""
    for path in (*folder.rglob("*"), folder):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
