"""Private copies of the served models, which stay whole whatever happens to the originals.

Hard links would not do: `cp` writes into a file that exists, and so into a decoder's mapped tables.
"""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from tilmach_common.errors import ModelError

_PREFIX = "tilmach-models-"


class Snapshots(contextlib.ExitStack):
    """One server's copies. They are in a temporary folder, which is deleted on exit."""

    def take(self, model: Path, files: Iterable[str]) -> Path:
        """Returns the copy. It has the name of the original, by which the lm service knows it."""
        copy = Path(tempfile.mkdtemp(dir=self._root), model.name)
        try:
            for name in files:
                if not (copy / name).resolve().is_relative_to(copy):
                    raise ModelError(f"the manifest of {model} lists {name}, which is outside it")
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(model / name, copy / name)
        except BaseException:
            self.remove(copy)
            raise
        return copy

    def remove(self, copy: Path) -> None:
        shutil.rmtree(copy.parent, ignore_errors=True)

    @cached_property
    def _root(self) -> Path:
        _remove_abandoned()
        root = Path(self.enter_context(tempfile.TemporaryDirectory(prefix=_PREFIX))).resolve()
        self.enter_context(_locked(root))
        return root


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock ends with its process, however that ends. systemd-tmpfiles respects it too."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _remove_abandoned() -> None:
    """Deletes the copies of this user's servers that were killed."""
    for root in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            # An empty one may belong to a server that is just about to lock it.
            if root.lstat().st_uid == os.getuid() and any(root.iterdir()):
                with _locked(root):
                    shutil.rmtree(root)
