"""`tilmach corrections`: exports, lists, adds, replaces, withdraws and copies corrections."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tilmach import client
from tilmach.commands.option_groups import with_groups
from tilmach.commands.options import MemoryName, ServerAddress, Source, State, Target
from tilmach_common import limits
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest, directions
from tilmach_common.text.languages import get_language
from tilmach_common.text.tags import target_tags
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_common.v1.translator_pb2 import Correction

if TYPE_CHECKING:
    from tilmach_gateway.memory.corrections import Corrections

app = typer.Typer(rich_markup_mode=None)

CorrectionId = Annotated[str, typer.Argument(metavar="ID", help="As `list` shows it.")]
Translation = Annotated[str, typer.Argument(help="The right translation.")]


@dataclass(frozen=True)
class Place:
    """Where the corrections are."""

    model: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The served model.")] = None
    state: State = None
    server: ServerAddress = None
    source: Source = ""
    target: Target = ""
    memory_name: MemoryName = ""


@app.callback(invoke_without_command=True)
@with_groups
def export(context: typer.Context, place: Place) -> None:
    """Print users' corrections as TMX for the next training, or work on them one by one."""
    if context.invoked_subcommand:
        if place != Place():
            raise InvalidInputError(f"give the options after `{context.invoked_subcommand}`")
        return
    from tilmach_gateway.api.correction_export import corrections_as_tmx

    with _open(place) as translator:
        sys.stdout.buffer.write(corrections_as_tmx(translator.corrections()))


@app.command("list")
@with_groups
def list_corrections(
    place: Place,
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only those that have this.")] = "",
) -> None:
    """Print each correction as a line of JSON, the newest first."""
    with _open(place) as translator:
        _show(translator.corrections(search=search))


@app.command()
@with_groups
def add(
    text: Annotated[str, typer.Argument(help="The source text.")],
    translation: Translation,
    place: Place,
    context: Annotated[
        str, typer.Option(metavar="NAME", help="What it is for, as a PO file's msgctxt says.")
    ] = "",
) -> None:
    """Approve a translation. It replaces the earlier correction of each sentence."""
    with _open(place, may_be_new=True) as translator:
        _show(translator.add_correction(text, translation, context=context))


@app.command()
@with_groups
def replace(correction_id: CorrectionId, translation: Translation, place: Place) -> None:
    """Give a correction another translation."""
    with _open(place) as translator:
        _show([translator.replace_correction(correction_id, translation)])


@app.command()
@with_groups
def withdraw(correction_id: CorrectionId, place: Place) -> None:
    """Delete a correction, and print it as it was."""
    with _open(place) as translator:
        _show([translator.withdraw_correction(correction_id)])
    say("Withdrawn.")


@app.command()
@with_groups
def memories(place: Place) -> None:
    """Print each memory's name and number of corrections, as a line of JSON."""
    with _open(place) as translator:
        for name, count in translator.memories().items():
            print(json.dumps({"name": name, "corrections": count}, ensure_ascii=False))


@app.command()
def copy(
    origin: Annotated[
        str, typer.Option("--from", metavar="FOLDER|URL", help="The state to copy from.")
    ],
    state: Annotated[
        str | None,
        typer.Option(metavar="FOLDER|URL", help="The one to copy into. If absent, TILMACH_STATE."),
    ] = None,
) -> None:
    """Copy every memory into another state, as from SQLite to PostgreSQL. It may be run again."""
    from tilmach_gateway.memory.corrections import Corrections
    from tilmach_gateway.memory.state import named_state
    from tilmach_gateway.workbench.copying import copy_documents, copy_glossaries

    if not (destination := named_state(state)):
        raise InvalidInputError("give --state, or set TILMACH_STATE")
    old, new = _existing(origin), Corrections(destination)
    terms, documents = copy_glossaries(old, new), copy_documents(old, new)
    if not (old.clock().sequence or any(terms) or any(documents)):
        raise InvalidInputError("there are no corrections in --from, and no new terms or documents")
    copied = new.copy_from(old)
    say(f"Copied {copied:,} corrections")
    if left_out := sum(old.scopes().values()) - copied:
        say(f"  left out {left_out:,}: the state has a decision on the sentence that is no older")
    if any(terms) or any(documents):
        say(f"Copied {terms.copied:,} terms and {documents.copied:,} documents")
    for name in (*terms.left_out, *documents.left_out):
        say(f"  left out {name}: it has other changes in the state")


def _show(corrections: Iterable[Correction]) -> None:
    for correction in corrections:
        fields = {
            field.name: getattr(correction, field.name) for field in Correction.DESCRIPTOR.fields
        }
        print(json.dumps(fields, ensure_ascii=False))


def _open(place: Place, *, may_be_new: bool = False) -> client.Translator:
    """Without a server, it opens only the corrections, and so cannot translate."""
    if place.server and not (place.model or place.state):
        return client.connect(
            place.server, source=place.source, target=place.target, memory=place.memory_name
        )
    from tilmach.embedded import EmbeddedTransport
    from tilmach_gateway.api.correction_service import CorrectionService
    from tilmach_gateway.memory.corrections import Corrections
    from tilmach_gateway.memory.state import find_state, named_state

    if place.server or not (place.model or named_state(place.state)):
        raise InvalidInputError("give --model, --state or --server")
    state = find_state(place.model, place.state) if place.model else named_state(place.state)
    store = Corrections(state) if may_be_new else _existing(state)
    if place.model:
        manifests = map(Manifest.load, directions(place.model))
        pairs = [
            (m.source_language, tag) for m in manifests for tag in target_tags(m.target_language)
        ]
    elif place.source and place.target:
        pairs = [(get_language(place.source).tag, get_language(place.target).tag)]
    else:
        pairs = [(scope.source, scope.target) for scope in store.scopes()]
    transport = EmbeddedTransport(CorrectionService(dict.fromkeys(pairs, store)))
    wanted = ModelRef(source_language=place.source, target_language=place.target)
    return client.Translator(transport, wanted, limits.DEFAULT_TIMEOUT_SECONDS, place.memory_name)


def _existing(state: str) -> "Corrections":
    from tilmach_gateway.memory.corrections import Corrections

    store = Corrections(state)
    if not (store.database.is_shared or Path(state).is_dir()):
        raise InvalidInputError(f"there are no corrections: {state} does not exist")
    return store
