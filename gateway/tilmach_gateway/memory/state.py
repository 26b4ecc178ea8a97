"""Finds the folder that holds a model's corrections."""

import os
from collections.abc import Iterable
from pathlib import Path

from tilmach_common.errors import UnavailableError
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.memory import Entry
from tilmach_common.text.tags import target_tags
from tilmach_gateway.memory.corrections import Corrections


def default_state(model: Path) -> Path:
    """Beside the name that the model is used by, so that it outlives a new version.

    A link is not followed, since it may be pointed at the next version.
    """
    return Path(f"{os.path.abspath(model)}.state")  # noqa: PTH100


def open_corrections(model: Path, *, served_with: Iterable[Path] = ()) -> Corrections:
    """Those of the default folder, after taking in any that the model has elsewhere.

    They may be beside the folder that a link points to, or beside another model of its server.
    """
    manifest, corrections = Manifest.load(model), Corrections(default_state(model))
    targets = target_tags(manifest.target_language)
    for other in (model, *served_with):
        elsewhere = Corrections(default_state(other.resolve()))
        if elsewhere.path.resolve() == corrections.path.resolve():
            continue
        found: list[Entry] = []
        try:
            for scope in elsewhere.scopes():
                if scope.source == manifest.source_language and scope.target in targets:
                    found += elsewhere.newest([scope])
            corrections.add_newer(sorted(found, key=lambda entry: entry.changed))
        except UnavailableError:  # it has been logged
            if found and not corrections.path.exists():
                return elsewhere
    return corrections
