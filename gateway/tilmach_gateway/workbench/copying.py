"""Copies what translators keep beside their corrections into another state."""

from typing import NamedTuple

from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.workbench.store import Documents


class Outcome(NamedTuple):
    """How many were copied, and a name for each that was not because both states changed it."""

    copied: int
    left_out: list[str]


def copy_glossaries(old: Corrections, new: Corrections) -> Outcome:
    """Each is copied whole. It counts terms."""
    copied, left_out, store = 0, [], old.clock().store
    for scope in old.terms.scopes():
        terms = {(term.source, term.target) for term in old.terms.all(scope)}
        if new.terms.mirror(old.terms, scope, other_store=store):
            copied += len(terms)
        elif terms - {(term.source, term.target) for term in new.terms.all(scope)}:
            left_out.append(f"the {scope.source}-{scope.target} glossary {_of(scope.memory)}")
    return Outcome(copied, left_out)


def copy_documents(old: Corrections, new: Corrections) -> Outcome:
    """Takes those that are new, or have been edited since they were last copied."""
    origin, destination = Documents(old.database), Documents(new.database)
    copied, left_out = 0, []
    try:
        for header in origin.all_headers():
            if header.changed <= destination.last_edit_copied(header.id):
                continue
            if destination.mirror(header, origin.file(header.id), origin.rows(header.id)):
                copied += 1
            else:
                left_out.append(f"the document {header.name} {_of(header.memory)}")
    finally:
        origin.database.close()
        destination.database.close()
    return Outcome(copied, left_out)


def _of(memory: str) -> str:
    return f"of the memory {memory}" if memory else "of the default memory"
