import itertools

import pytest

from tilmach_common.text.languages import get_language
from tilmach_formats.document import Upload
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import Scope
from tilmach_gateway.memory.store import Memory
from tilmach_gateway.workbench.editing import Edit, apply_edits
from tilmach_gateway.workbench.opening import new_document
from tilmach_gateway.workbench.store import Documents
from tilmach_gateway.workbench.writing import write_file


class Desk:
    """One document in a state, and a translator who works on it. There is no model."""

    def __init__(self, state, name, content, *, source="en", target="zh", entries=(), **options):
        self.corrections = Corrections(state)
        self.documents = Documents(self.corrections.database)
        self.scope = Scope("", source, target)
        memory = Memory(get_language(source), get_language(target), entries, self.corrections)
        data = content.encode() if isinstance(content, str) else content
        upload = Upload(name, data, source, target)
        self.header, rows = new_document(upload, self.scope, memory, target=target, **options)
        self.documents.add(self.header, data, rows)
        self._serials = itertools.count(1)

    @property
    def rows(self):
        return self.documents.rows(self.header.id)

    def sources(self):
        return [row.source.text for row in self.rows]

    def targets(self):
        return [(row.target.text, row.target.origin) for row in self.rows]

    def learnt(self):
        return {entry.source: entry.target for entry in self.corrections.newest([self.scope])}

    def send(self, *edits):
        return apply_edits(self.documents, self.corrections, self.header, edits)

    def edit(self, number, text, action="type"):
        base = self.rows[number - 1].target.edit
        return self.send(Edit(number, text, action, f"me:{next(self._serials)}", base))

    def confirm(self, number, text):
        return self.edit(number, text, "confirm")

    def output(self):
        return write_file(self.header, self.documents.file(self.header.id), self.rows)


@pytest.fixture
def desk_in():
    desks = []

    def open_(*arguments, **options):
        desks.append(Desk(*arguments, **options))
        return desks[-1]

    yield open_
    for desk in desks:
        desk.documents.database.close()
        desk.corrections.database.close()


@pytest.fixture
def desk(desk_in, tmp_path):
    return lambda *arguments, **options: desk_in(tmp_path / "state", *arguments, **options)
