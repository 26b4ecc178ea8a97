"""The settings at the top of a page, of which only those that readers see are translated."""

import re

from tilmach_formats.document import Document, Upload
from tilmach_formats.resources.yaml_file import open_yaml

FRONT_MATTER = re.compile(
    r"(?P<fence>---|\+\+\+)[ \t]*+(?:\r\n?|\n)(?=[\w\"'#\[])(?P<settings>.*?(?<=[\r\n]))"
    r"(?:(?P=fence)|\.\.\.)[ \t]*+(?![^\r\n])",
    re.DOTALL,
)
SETTING = re.compile(r"^[\w\"'.-]++[ \t]*+[:=]", re.MULTILINE)

_SHOWN = re.compile(
    r"title|description|summary|excerpt|abstract|caption|tagline|heading|label|alt|keywords|intro",
    re.IGNORECASE,
)


def open_front_matter(upload: Upload, settings: str) -> Document:
    # The fence's line is kept as an empty one, so that an error gives the file's line.
    return open_yaml(
        upload._replace(data=f"\n{settings}".encode(), encoding="utf-8"),
        is_wanted=lambda path: any(_SHOWN.fullmatch(_last_word(key)) for key in path[-2:]),
    )


def _last_word(key: str) -> str:
    """Of sidebar_label, linkTitle or subtitle."""
    return re.split(r"[\W_]|(?<=[a-z])(?=[A-Z])|^sub", key)[-1]
