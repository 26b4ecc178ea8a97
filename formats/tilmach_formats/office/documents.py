"""Opens docx, xlsx and pptx files. Only the parts that hold text or its direction are rewritten."""

import contextlib
import zipfile
from functools import partial

from tilmach_common import limits
from tilmach_formats.document import Document, Upload
from tilmach_formats.office.drawing import DRAWINGS, translate_chart
from tilmach_formats.office.package import DamagedFileError, Package, office_file, unpacked_size
from tilmach_formats.office.slides import Slides
from tilmach_formats.office.word import Word
from tilmach_formats.office.workbook import Workbook
from tilmach_formats.two_pass import Texts, two_pass_document

# By the start of the main part's content type, which also covers templates and macros.
_APPLICATIONS: dict[tuple[str, str], type[Word | Workbook | Slides]] = {
    ("wordprocessingml.", "ms-word."): Word,
    ("spreadsheetml.", "ms-excel."): Workbook,
    ("presentationml.", "ms-powerpoint."): Slides,
}
_WORKBOOK = "spreadsheetml.sheet"
_PROPERTIES = "openxmlformats-package.core-properties+xml"


def open_office(kind: str, upload: Upload) -> Document:
    """`kind` is the extension that messages name."""
    return two_pass_document(upload, partial(_translated, kind, upload))


def _translated(kind: str, upload: Upload, texts: Texts, *, is_embedded: bool = False) -> bytes:
    with office_file(upload, kind) as stream:
        package = Package(upload, stream)
        [main, *_] = package.related("", "officeDocument")
        [make] = (
            a for starts, a in _APPLICATIONS.items() if package.types[main].startswith(starts)
        )
        application = make(package, main, texts)
        editors = application.editors()
        chart = partial(translate_chart, texts=texts, translate_cell=application.translate_cell)
        editors |= dict.fromkeys(package.parts(*DRAWINGS), chart)
        if not texts.is_writing:
            package.read(editors)
        workbooks = {} if is_embedded else _chart_workbooks(package, texts)
        if texts.is_writing:
            return package.write(editors, workbooks)
        if not is_embedded:
            _count_the_rest(package, workbooks, texts)
        return b""


def _chart_workbooks(package: Package, texts: Texts) -> dict[str, bytes]:
    """Translates the data of charts, which replace a chart's words when someone edits it."""
    workbooks, budget = {}, limits.MAX_CHART_DATA_BYTES
    for chart in package.parts(*DRAWINGS):
        for name in package.related(chart, "package"):
            if package.types[name] != _WORKBOOK or package.archive.getinfo(name).file_size > budget:
                continue
            workbook = texts.upload._replace(data=package.archive.read(name))
            with contextlib.suppress(zipfile.BadZipFile, DamagedFileError):
                budget -= unpacked_size(workbook.data)
                if budget > 0:
                    workbooks[name] = _translated("xlsx", workbook, texts, is_embedded=True)
    return workbooks


def _count_the_rest(package: Package, workbooks: dict[str, bytes], texts: Texts) -> None:
    for name, kind in package.types.items():
        if "/embeddings/" in name and not name.endswith(("/", ".rels")) and name not in workbooks:
            texts.skip("an embedded file")
        elif kind in ("ms-excel.controlproperties+xml", "ms-office.activeX+xml"):
            texts.skip("a form control")
        elif kind == _PROPERTIES:
            for element in package.root(name).iter("{*}title", "{*}subject"):
                texts.keep("a property of the file", element.text or "")
