"""Follows a folder that the operator named, and copies each model that appears in it."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tilmach.serving.snapshots import Snapshots
from tilmach_common.console import say
from tilmach_common.errors import ModelError
from tilmach_common.model.manifest import MANIFEST_NAME, Manifest

Fingerprint = frozenset[tuple[Path, int, int, int]]  # each file's inode, size and time of change


@dataclass(frozen=True)
class Version:
    """One model, and the folder that its services read."""

    manifest: Manifest
    folder: Path
    is_copy: bool = True


class ModelFolder:
    """The value of one --model or --lm-model. It may be a link, and may be replaced at any time.

    `also_watched` are files whose repair is a reason to try a refused model again.
    """

    def __init__(self, path: Path, snapshots: Snapshots, also_watched: Sequence[Path] = ()) -> None:
        self.path, self._snapshots, self._also_watched = path, snapshots, also_watched
        self._seen = self._tried = self._fingerprint()
        self._offered_id, self._reported = "", ("", "")

    def has_news(self) -> bool:
        """True once for each change, when the files have been still since the previous call."""
        previous, self._seen = self._seen, self._fingerprint()
        if self._seen != previous or self._seen == self._tried:
            return False
        self._tried = self._seen
        return True

    def first_version(self) -> Version:
        manifest = _verified(self.path)
        try:
            return self._copy(manifest)
        except OSError as error:
            say(
                f"warning: {self.path} cannot be copied ({error.strerror}), so do not change it "
                "while it is served. Set TMPDIR to a folder with room for two such models."
            )
            return Version(manifest, self.path.resolve(), is_copy=False)

    def next_version(self, served: Version) -> Version | None:
        """None if the folder holds the model that is being served."""
        offered = Manifest.load(self.path)
        self._offered_id = offered.model_id
        return None if offered == served.manifest else self._copy(_verified(self.path))

    def discard(self, version: Version) -> None:
        if version.is_copy:
            self._snapshots.remove(version.folder)

    def report(self, message: str) -> None:
        """Says what became of the model in the folder, unless that was the last thing said."""
        if (self._offered_id, message) != self._reported:
            self._reported = self._offered_id, message
            say(f"{self.path}: {message}")

    def _copy(self, manifest: Manifest) -> Version:
        files = [MANIFEST_NAME, *manifest.checksums]
        version = Version(manifest, self._snapshots.take(self.path.resolve(), files))
        with contextlib.suppress(ModelError):
            if self._fingerprint() == self._tried or _verified(version.folder) == manifest:
                return version
        self.discard(version)
        raise ModelError(f"{self.path} changed while it was being read")

    def _fingerprint(self) -> Fingerprint:
        files = set()
        with contextlib.suppress(OSError):  # a folder went while it was being listed
            for path in (*self._also_watched, *self.path.rglob("*")):
                with contextlib.suppress(OSError):
                    status = path.stat()
                    files.add((path, status.st_ino, status.st_size, status.st_ctime_ns))
        return frozenset(files)


def _verified(model: Path) -> Manifest:
    parts = {name.partition("/")[0] for name in Manifest.load(model).checksums}
    return Manifest.load(model, *sorted(parts))
