"""The settings at the top of a page, of which only those that readers see are translated."""

import json
import re
import tomllib
from functools import partial

from tilmach_formats.document import Document, Upload
from tilmach_formats.resources.resource import Resource
from tilmach_formats.resources.yaml_file import open_yaml
from tilmach_formats.splice import Splice

FRONT_MATTER = re.compile(
    r"(?P<fence>---|\+\+\+)[ \t]*+(?:\r\n?|\n)(?=[\w\"'#\[])(?P<settings>.*?(?<=[\r\n]))"
    r"(?:(?P=fence)|\.\.\.)[ \t]*+(?![^\r\n])",
    re.DOTALL,
)
SETTING = re.compile(r"^[\w\"'.-]++[ \t]*+[:=]", re.MULTILINE)

_TOML_SETTING = re.compile(
    r"""^[ \t]*(?P<key>[\w.-]++) *= *(?P<string>"(?:[^"\\\n]|\\.)++"|'[^'\n]++')?""", re.MULTILINE
)
_SHOWN = re.compile(
    r"title|description|summary|excerpt|abstract|caption|tagline|heading|label|alt|keywords|intro",
    re.IGNORECASE,
)


def open_yaml_settings(upload: Upload) -> Document:
    return open_yaml(upload, is_wanted=lambda path: any(map(_is_shown, path[-2:])))


def open_toml_settings(upload: Upload) -> Document:
    """Hugo's and Zola's. Only strings that are on one line with their keys are translated."""
    splice = Splice(upload.text())
    resource = Resource(splice.encode)

    def write(span: tuple[int, int], text: str) -> None:
        splice.replace(span, json.dumps(text, ensure_ascii=False))

    for setting in _TOML_SETTING.finditer(splice.source):
        if _is_shown(setting["key"]):
            try:
                value = tomllib.loads(f"value = {setting['string'] or ''}")["value"]
                resource.add(setting["key"], value, partial(write, setting.span("string")))
            except tomllib.TOMLDecodeError:
                resource.document.skipped_texts["a list or long string in TOML"] += 1
    return resource.document


def _is_shown(key: str) -> bool:
    """By the last word of a key such as sidebar_label, linkTitle or subtitle."""
    return bool(_SHOWN.fullmatch(re.split(r"[\W_]|(?<=[a-z])(?=[A-Z])|^sub", key)[-1]))
