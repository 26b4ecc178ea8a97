"""The shapes of the HTTP API's replies."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from tilmach_common.rpc.warnings import as_dict, quality_of
from tilmach_common.v1.translator_pb2 import Translation


class Reply(BaseModel):
    """The base of all replies, whose fields are written in camel case."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, from_attributes=True)


class Error(Reply):
    """Why a call failed."""

    error: str
    reason: str = Field("", description="Names the cause for programs, if it is a common one.")
    values: dict[str, str | int] = Field({}, description="Its particulars, such as a limit.")


class Detection(Reply):
    """The language that a text seems to be in."""

    language: str
    confidence: float = Field(description="From 0 to 100.")


class Language(Reply):
    """A served language, with those that it is translated into."""

    code: str
    name: str
    targets: list[str]


class Match(Reply):
    """A pair of the memory, or a correction, that matches part of a text."""

    start: int
    end: int
    source: str
    target: str
    percent: int = Field(description="100 if it was used; lower if it is only offered.")
    correction: bool
    approved: bool = Field(description="Whether it was used just as a person wrote it for this.")
    context: str
    origin: str = Field(description="The file that the model learnt it from.")
    changed: str
    correction_id: str


class Correction(Reply):
    """A user's translation of one sentence."""

    id: str
    source_language: str
    target_language: str
    source: str
    target: str
    context: str
    changed: str


class Corrections(Reply):
    """Some corrections, and what to ask the next page with if there is one."""

    corrections: list[Correction]
    next_page_token: str

    @classmethod
    def of(cls, messages: Iterable[object], next_page_token: str = "") -> Self:
        corrections = list(map(Correction.model_validate, messages))
        return cls(corrections=corrections, next_page_token=next_page_token)


class Learnt(Reply):
    """What became of a batch of pairs."""

    learnt: int
    unusable: int = Field(description="With an empty or too long side, or other placeholders.")
    outdated: int = Field(description="Older than the last decision on their sentence.")
    unusable_indexes: list[int] = Field(description="Of the unusable pairs, from 0.")


class NamedMemory(Reply):
    """A set of corrections that is kept apart from all others."""

    name: str = Field(description="Empty for the default one.")
    corrections: int


class Warning(Reply):
    """A reason to look at part of a translation."""

    kind: str = Field(description="Such as unknown_word, omitted_word or lost_negation.")
    message: str
    start: int = Field(description="In the source text, in Unicode code points.")
    end: int


class Details(Reply):
    """What LibreTranslate does not say."""

    approved: bool = Field(description="Whether a person wrote exactly this for this text.")
    matches: list[Match]
    missing_services: list[str]
    notices: list[str]
    warnings: list[Warning]
    quality: float | None = Field(description="The predicted chrF, from 0 to 100, if there is one.")

    @classmethod
    def of(cls, translation: Translation) -> Self:
        return cls(
            approved=translation.approved,
            matches=list(map(Match.model_validate, translation.matches)),
            missing_services=list(translation.missing_services),
            notices=[notice.message for notice in translation.notices],
            warnings=[Warning.model_validate(as_dict(w)) for w in translation.warnings],
            quality=quality_of(translation),
        )


class Translated(Reply):
    """If `q` was a list, each field is a list with an item for each text."""

    translated_text: str | list[str]
    detected_language: Detection | list[Detection] | None = None
    alternatives: list[str] | list[list[str]] | None = None
    details: Details | list[Details]


class FileSummary(Reply):
    """What became of a file's texts."""

    from_memory: int
    by_machine: int
    kept: dict[str, int] = Field(description="Texts that need no translation, by reason.")
    skipped: dict[str, int] = Field(description="Texts that are left untranslated, by reason.")


class TranslatedFile(Reply):
    """Where to fetch a translated file."""

    translated_file_url: str = Field(description="For the sender to fetch once, within 10 minutes.")
    missing_services: list[str]
    summary: FileSummary
    recognized_text: str | None = Field(None, description="Of a scan or a recording: its source.")
    doubtful_lines: int | None = Field(None, description="Of that, how many may be wrong.")


class Success(Reply):
    """The reply to a call that returns nothing."""

    success: bool = True


class Settings(Reply):
    """What LibreTranslate's front ends ask of a server."""

    char_limit: int
    frontend_timeout: int = 500
    api_keys: bool
    key_required: bool
    suggestions: bool
    files_translation: bool = True
    supported_files_format: list[str]
    language: dict[str, dict[str, str]]
