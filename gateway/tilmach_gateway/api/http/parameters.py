"""Reads a request's parameters from its query string, and from a form or JSON."""

import contextlib
import json
from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import parse_qsl

from fastapi import Request
from pydantic import BaseModel, BeforeValidator, Field, ValidationError, WithJsonSchema
from starlette.datastructures import UploadFile

from tilmach_common import limits
from tilmach_common.errors import ForbiddenError, InvalidInputError, OverloadedError
from tilmach_common.text.context import Context
from tilmach_common.v1.translator_pb2 import Term
from tilmach_gateway.api.http.intake import TICKET, Ticket
from tilmach_gateway.api.keys import ApiKeys
from tilmach_gateway.api.rights import Rights

AUTO = "auto"

_MOST_FIELDS, _MOST_FIELD_BYTES = limits.MAX_BATCH_SIZE + 20, 2**23
_RATE_PAUSE_SECONDS = 0.25


def _parsed(value: object) -> object:
    try:
        return json.loads(value or "{}") if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON") from None


def _count(value: object) -> object:
    """As LibreTranslate reads one: a fraction is dropped, and a negative number is none."""
    if isinstance(value, str | int | float):
        with contextlib.suppress(ValueError, OverflowError):
            return max(0, int(value or 0))
    return value


# The bounds also make pydantic refuse half of a surrogate pair, which JSON can spell.
Text = Annotated[str, Field(min_length=0)]


class Keyed(BaseModel):
    """What every request may have."""

    api_key: Text = Field("", description="Needed if the server has keys.")
    _rights: Rights

    @property
    def rights(self) -> Rights:
        """Those of its key."""
        return self._rights


class InMemory(Keyed):
    """A request that uses or changes one memory's corrections."""

    memory: Text = Field("", description="Its name. If empty, the key's only one, or the default.")


class Pair(InMemory):
    """A request for one language pair."""

    source: Text = Field(min_length=1, description='A code from /languages, or "auto".')
    target: Text = Field(min_length=1, description="One of that language's targets.")


class Translating(Pair):
    """What requests to translate texts and files share."""

    glossary: Annotated[dict[Text, Text], BeforeValidator(_parsed)] = Field(
        {}, description="Terms with their translations. In a form, the same object as JSON."
    )
    require_all_services: bool = Field(False, description="Whether to fail if one is down.")

    def terms(self) -> list[Term]:
        return [Term(source=source, target=target) for source, target in self.glossary.items()]


class Translate(Translating):
    """A request to translate texts."""

    q: Text | list[Text] = Field(description="A text, or a list of them.")
    format: Annotated[Literal["text", "html"], BeforeValidator(lambda f: f or "text")] = "text"
    alternatives: Annotated[int, Field(le=limits.MAX_ALTERNATIVES), BeforeValidator(_count)] = 0
    near_matches: bool = Field(False, description="Whether to offer similar pairs of the memory.")
    context: Text | list[Text] = Field(
        "", description="Names the meaning, as a PO file's msgctxt does. Or one for each text."
    )

    def contexts(self, count: int) -> list[Context]:
        names = [self.context] * count if isinstance(self.context, str) else self.context
        if len(names) != count:
            raise InvalidInputError("Invalid request: context: give one, or one for each text")
        return list(map(Context, names))


class TranslateFile(Translating, arbitrary_types_allowed=True):
    """A request to translate a file."""

    min_quality: float = Field(
        0, ge=0, le=100, description="Segments of PO or XLIFF below it are left untranslated."
    )
    encoding: Text = Field("", description="Overrules the one that the file declares or shows.")
    subtitles: Literal["srt", "vtt", "txt"] = Field("srt", description="What a recording becomes.")
    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]


class Detect(Keyed):
    """A request to tell a text's language."""

    q: Text | list[Text] = Field(description="A text, or a list of them.")


class Suggest(Pair):
    """A correction."""

    q: Text = Field(description="The source text.")
    s: Text = Field(description="Its right translation.")
    context: Text = Field("", description="The name of the context that it is for.")
    original: Text = Field("", description="What was edited. Only changed sentences are stored.")


class TranslatedPair(BaseModel):
    """A text with a person's translation of it."""

    q: Text
    s: Text
    context: Text = ""


class Learn(Pair):
    """A batch of pairs to store as corrections."""

    pairs: Annotated[
        list[TranslatedPair],
        BeforeValidator(_parsed),
        WithJsonSchema({"type": "array", "items": TranslatedPair.model_json_schema()}),
    ] = Field(max_length=limits.MAX_BATCH_SIZE, description="In a form, the same list as JSON.")


class Languages(Keyed):
    """A request about the corrections of some language pairs."""

    source: Text = Field("", description="Only those from this language.")
    target: Text = Field("", description="Only those into this language.")


class Listing(Languages, InMemory):
    """A request for a page of corrections."""

    search: Text = Field("", description="Only those that have this text.")
    page_size: int = Field(0, ge=0, le=limits.MAX_BATCH_SIZE, description="100 unless given.")
    page_token: Text = Field("", description="The nextPageToken of the previous page.")


class Replace(InMemory):
    """Another translation for a correction."""

    s: Text


class Predict(Keyed):
    """The page's request for a language model's next words."""

    model: Text = ""
    prefix: Text = ""
    by_word: bool = False  # whether the model's tokens are words


class Evaluate(Keyed, arbitrary_types_allowed=True):
    """The page's request for a file's perplexity."""

    model: Text = ""
    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]


P = TypeVar("P", bound=Keyed)


async def read(request: Request, kind: type[P], keys: ApiKeys) -> P:
    """Also checks the API key and its right to the memory, and waits if it has reached its rate."""
    fields = _collected(request.query_params.multi_items()) | await _body(request)
    fields = {name: value for name, value in fields.items() if value is not None}
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    bearer = bearer.encode("latin-1").decode(errors="replace")  # Starlette reads it as Latin-1
    rights = await _check_key(str(fields.get("api_key") or bearer), keys, request.scope[TICKET])
    try:
        asked = kind.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"])) if first["type"] == "missing" else first["loc"][0]
        if first["type"] == "missing":
            raise InvalidInputError(f"Invalid request: missing {name} parameter") from None
        raise InvalidInputError(f"Invalid request: {name}: {first['msg']}") from None
    asked._rights = rights
    if isinstance(asked, InMemory):
        limits.check_memory_name(asked.memory)
        try:
            asked.memory = rights.memory(asked.memory)
        except ForbiddenError as error:
            raise ForbiddenError(str(error), reason="memory_forbidden") from None
    return asked


def documented(kind: type[Keyed]) -> dict[str, Any]:
    """The request's part of the OpenAPI spec."""
    schema, types = kind.model_json_schema(), ["multipart/form-data"]
    if "file" not in kind.model_fields:
        types = ["application/json", "application/x-www-form-urlencoded", *types]
    return {"requestBody": {"content": {name: {"schema": schema} for name in types}}}


def documented_query(kind: type[Keyed]) -> dict[str, Any]:
    """The same for a request that has only a query string."""
    fields = kind.model_json_schema()["properties"].items()
    return {"parameters": [{"name": name, "in": "query", "schema": own} for name, own in fields]}


async def _check_key(key: str, keys: ApiKeys, ticket: Ticket) -> Rights:
    while True:
        try:
            return keys.check(key)
        except OverloadedError:
            if not await ticket.wait(_RATE_PAUSE_SECONDS):
                raise


def _collected(items: Iterable[tuple[str, object]]) -> dict[str, object]:
    lists: dict[str, list[object]] = {}
    for name, value in items:
        lists.setdefault(name, []).append(value)
    return {name: own if len(own) > 1 else own[0] for name, own in lists.items()}


async def _body(request: Request) -> dict[str, object]:
    kind = request.headers.get("content-type", "").lower()
    if "urlencoded" in kind:  # Starlette would read unescaped text, as curl sends it, as Latin-1
        try:
            text = (await request.body()).decode()
            return _collected(parse_qsl(text, keep_blank_values=True, max_num_fields=_MOST_FIELDS))
        except ValueError:
            raise InvalidInputError(
                "Invalid request: the form is not UTF-8, or has too many fields"
            ) from None
    if "form" in kind:
        form = await request.form(
            max_files=1, max_fields=_MOST_FIELDS, max_part_size=_MOST_FIELD_BYTES
        )
        return _collected(form.multi_items())
    try:
        fields = json.loads(await request.body() or "{}")
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InvalidInputError("Invalid request: the body is neither a form nor a JSON object")
    return fields
