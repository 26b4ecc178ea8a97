"""A translation's warnings and quality, as they are shown outside the protos."""

from tilmach_common.v1.translator_pb2 import (
    WARNING_KIND_UNSPECIFIED,
    Translation,
    Warning,
    WarningKind,
)


def kind_name(warning: Warning) -> str:
    """Such as lost_negation."""
    kind = warning.kind if warning.kind in WarningKind.values() else WARNING_KIND_UNSPECIFIED
    return WarningKind.Name(kind).removeprefix("WARNING_KIND_").lower()


def as_dict(warning: Warning) -> dict[str, str | int]:
    return {
        "kind": kind_name(warning),
        "message": warning.message,
        "start": warning.start,
        "end": warning.end,
    }


def quality_of(translation: Translation) -> float | None:
    return round(translation.quality, 1) if translation.HasField("quality") else None
