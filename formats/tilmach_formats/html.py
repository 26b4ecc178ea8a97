"""HTML pages."""

import re

from tilmach_common.v1.translator_pb2 import FORMAT_HTML
from tilmach_formats.document import RIGHT_TO_LEFT, Document, Upload
from tilmach_formats.markup.html_layout import text_runs
from tilmach_formats.text import replace_spans

_PAGE_TAG = re.compile(r"<(?:html|body)\s[^<>]*>", re.IGNORECASE)
_PAGE_SETTING = re.compile(r"""(?<=[\s:])(lang|dir)(\s*=\s*["']?)[\w-]+""", re.IGNORECASE)


def open_html(upload: Upload) -> Document:
    settings = {"lang": upload.target, "dir": "rtl" if upload.target in RIGHT_TO_LEFT else "ltr"}

    def relabel(tag: re.Match[str]) -> str:
        return _PAGE_SETTING.sub(lambda old: old[1] + old[2] + settings[old[1].lower()], tag[0])

    text = _PAGE_TAG.sub(relabel, upload.text(), count=2)
    spans = ((run[0].start, run[-1].start + len(run[-1].raw)) for run in text_runs(text))
    return replace_spans(text, spans, FORMAT_HTML)
