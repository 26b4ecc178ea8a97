"""Dates as translators' tools write them."""

import contextlib
from datetime import UTC, datetime
from functools import lru_cache

_TRADOS = "%m/%d/%Y %H:%M:%S"


@lru_cache(maxsize=1024)
def utc_date(written: str | None) -> str:
    """As 2027-01-02T09:30:00Z. Empty for what is no date, such as a template's YEAR-MO-DA."""
    with contextlib.suppress(ValueError, OverflowError):
        text = (written or "").strip()
        date = datetime.strptime(text, _TRADOS) if "/" in text else datetime.fromisoformat(text)
        date = date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
        return f"{date.isoformat(timespec='seconds')}Z"
    return ""
