"""Finds where a model's corrections are kept."""

import os
from collections.abc import Iterable
from pathlib import Path

from tilmach_common.errors import UnavailableError
from tilmach_common.model.manifest import MANIFEST_NAME, REVERSE, Manifest
from tilmach_common.model.memory import Entry
from tilmach_common.text.tags import target_tags
from tilmach_gateway.memory.corrections import Corrections, State
from tilmach_gateway.memory.new_correction import Scope
from tilmach_gateway.memory.sqlite import FILE

STATE_VARIABLE = "TILMACH_STATE"  # unlike an option, it is hidden from the machine's other users


def named_state(given: State | None) -> str:
    """The one that the user has named, here or in the environment. Empty if none."""
    return os.fspath(given or os.environ.get(STATE_VARIABLE, ""))


def default_state(model: Path) -> Path:
    """Beside the name that the model is used by, so that it outlives a new version.

    A link is not followed, since it may be pointed at the next version. The two directions of a
    model have one state.
    """
    named = Path(os.path.abspath(model))  # noqa: PTH100
    is_inside = named.name == REVERSE and (named.parent / MANIFEST_NAME).exists()
    return Path(f"{named.parent if is_inside else named}.state")


def find_state(model: Path, given: State | None, *, served_with: Iterable[Path] = ()) -> str:
    return named_state(given) or str(_gathered_state(model, served_with))


def _gathered_state(model: Path, served_with: Iterable[Path]) -> Path:
    """The default folder, after it has taken in any corrections that the model has elsewhere.

    They may be beside the folder that a link points to, or beside another model of its server.
    """
    manifest, folder = Manifest.load(model), default_state(model)
    targets = target_tags(manifest.target_language)

    def is_own(scope: Scope) -> bool:
        return scope.source == manifest.source_language and scope.target in targets

    for other in (model, *served_with):
        other_folder = default_state(other.resolve())
        if (other_folder / FILE).resolve() == (folder / FILE).resolve():
            continue
        elsewhere = Corrections(other_folder)
        found: list[Entry] = []
        try:
            for scope in filter(is_own, elsewhere.scopes()):
                found += elsewhere.newest([scope])
            Corrections(folder).add_newer(sorted(found, key=lambda entry: entry.changed))
            glossaries = filter(is_own, elsewhere.terms.scopes())
            Corrections(folder).terms.copy_from(elsewhere.terms, glossaries)
        except UnavailableError:  # it has been logged
            if found and not (folder / FILE).exists():
                return other_folder
    return folder
