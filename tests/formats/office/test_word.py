"""Word documents: all visible text is translated, and laid out in the target's direction."""

import io

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from lxml import etree

from support.marked_files import part_of, saved, translate_file, with_part
from tilmach_common import limits
from tilmach_common.errors import InvalidInputError

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
BLANK = saved(docx.Document())


def word_file(body):
    xml = f'<w:document xmlns:w="{W}"><w:body>{body}</w:body></w:document>'
    return with_part(BLANK, "word/document.xml", xml)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def field_start(code):
    return f"{mark('begin')}<w:r><w:instrText>{code}</w:instrText></w:r>{mark('separate')}"


def translated(body, *languages):
    """The document, and a function that searches the output with XPath."""
    document, output = translate_file("a.docx", word_file(body), *languages)
    root = part_of(output, "word/document.xml")
    return document, lambda path: root.xpath(path, namespaces={"w": W})


@pytest.mark.parametrize(
    "around",
    [
        field_start('HYPERLINK "https://example.org"') + "{}" + mark("end"),
        field_start("TOC") + "{}</w:p><w:p>" + mark("end"),
        '<w:fldSimple w:instr="REF a">{}</w:fldSimple>',
        "<w:ins>{}</w:ins>",
        "<w:sdt><w:sdtPr><w:id/></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>",
        "<w:r><w:pict><w:txbxContent><w:p>{}</w:p></w:txbxContent></w:pict></w:r>",
    ],
)
def test_text_inside_something_is_translated_in_its_place(around):
    body = f"<w:p>{run('بەت ')}{around.format(run('سۈر') + run('ەت'))}</w:p>"
    _, find = translated(body)
    assert find("//w:t/text()") == ["页面 ", "图片"]
    structure = "//w:body//*[not(ancestor-or-self::w:rPr or self::w:r or self::w:t)]"
    before = part_of(word_file(body), "word/document.xml").xpath(structure, namespaces={"w": W})
    assert [element.tag for element in find(structure)] == [element.tag for element in before]


def test_computed_and_deleted_text_is_kept_and_counted():
    deleted = "<w:del><w:r><w:delText>بەت</w:delText></w:r></w:del>"
    author = field_start(" AUTHOR ") + run("بەت") + mark("end")
    document, find = translated(f"<w:p>{run('سۈرەت ')}{deleted}{author}</w:p>")
    assert find("//w:t/text()|//w:delText/text()") == ["图片 ", "بەت", "بەت"]
    assert document.kept_texts == {"a tracked deletion": 1, "computed by a field": 1}


def test_a_bound_control_does_not_return_to_its_source():
    item = '<w:comboBox><w:listItem w:value="بەت"/></w:comboBox>'
    content = f"<w:sdtContent><w:p>{run('بەت')}</w:p></w:sdtContent>"
    _, find = translated(f"<w:sdt><w:sdtPr><w:dataBinding/>{item}</w:sdtPr>{content}</w:sdt>")
    assert not find("//w:dataBinding")
    assert find("//w:listItem/@*") == ["بەت", "页面"]


def test_a_right_to_left_document_turns_and_keeps_its_emphasis():
    look = '<w:rFonts w:eastAsia="UKIJ Tuz"/><w:bCs/><w:sz w:val="20"/><w:szCs w:val="40"/><w:rtl/>'
    _, find = translated(
        f'<w:p><w:pPr><w:bidi/></w:pPr><w:dir w:val="rtl">{run("سۈرەت", look)}</w:dir></w:p>'
        f'<w:p><w:pPr><w:jc w:val="right"/></w:pPr>{run("بەت")}</w:p>'
        "<w:tbl><w:tblPr><w:bidiVisual/></w:tblPr></w:tbl><w:sectPr><w:bidi/></w:sectPr>"
    )
    assert not find("//w:bidi|//w:rtl|//w:bidiVisual")
    assert find("//w:dir/@w:val|//w:rPr[w:b]/w:sz/@w:val|//w:jc/@w:val") == ["ltr", "40", "left"]
    assert find("//w:dir//@w:eastAsia") == ["SimSun", "zh-CN"]


def test_a_document_turns_right_to_left():
    look = '<w:i/><w:sz w:val="30"/>'
    _, find = translated(
        f'<w:p><w:pPr><w:keepNext/><w:jc w:val="center"/></w:pPr>{run("page Acme Ltd", look)}</w:p>'
        f"<w:p>{run('-3.5%')}</w:p>"
        "<w:tbl><w:tblPr><w:tblW/></w:tblPr></w:tbl><w:sectPr><w:cols/><w:docGrid/></w:sectPr>",
        "en",
        "ug",
    )

    def names(path):
        return " ".join(etree.QName(element).localname for element in find(path))

    assert names("//w:p[1]/w:pPr/*") == "keepNext bidi jc"
    assert names("//w:p[1]/w:r[1]/w:rPr/*") == "i iCs sz szCs rtl lang"
    assert names("//w:tblPr/*|//w:sectPr/*") == "bidiVisual tblW cols bidi docGrid"
    assert find("//w:r[not(w:rPr/w:rtl)]/w:t/text()") == ["Acme Ltd", "-3.5%"]
    assert find("//w:p[2]/w:pPr[not(w:bidi)]/w:jc/@w:val") == ["right"]


def test_smart_art_and_alternative_text_are_translated():
    drawing = "http://schemas.openxmlformats.org/drawingml/2006/main"
    diagram = f'<data xmlns:a="{drawing}"><a:p><a:r><a:t>بەت</a:t></a:r></a:p></data>'
    source = docx.Document(io.BytesIO(word_file('<w:p><w:r><docPr descr="سۈرەت"/></w:r></w:p>')))
    part = Part(PackURI("/word/data.xml"), CONTENT_TYPE.DML_DIAGRAM_DATA, diagram.encode())
    source.part.relate_to(part, RELATIONSHIP_TYPE.DIAGRAM_DATA)
    _, output = translate_file("a.docx", saved(source))
    assert part_of(output, "word/data.xml").findtext(".//{*}t") == "页面"
    assert part_of(output, "word/document.xml").xpath("//@descr") == ["图片"]


def test_comments_and_footers_are_translated():
    source = docx.Document()
    source.add_comment(source.add_paragraph("بەت").runs, "سۈرەت")
    source.sections[0].footer.paragraphs[0].text = "ھۆججەت"
    output = docx.Document(io.BytesIO(translate_file("a.docx", saved(source))[1]))
    assert [comment.text for comment in output.comments] == ["图片"]
    assert output.sections[0].footer.paragraphs[0].text == "文件"


def test_a_body_that_is_read_in_pieces_comes_back_whole_and_in_order(monkeypatch):
    monkeypatch.setattr(limits, "MAX_XML_NODES", 60_000)
    body = "".join(f"<w:p>{run(f'بەت {number}')}</w:p>" for number in range(9_000))
    assert translated(body)[1]("//w:t/text()") == [f"页面 {number}" for number in range(9_000)]
    with pytest.raises(InvalidInputError, match=r"^a\.docx.*XML nodes"):
        translated(f"<w:tbl><w:tr><w:tc>{body}</w:tc></w:tr></w:tbl>")


def test_a_damaged_part_is_refused_and_not_read_in_part():
    with pytest.raises(InvalidInputError, match="damaged"):
        translated(f"<w:p>{run('بەت')}</w:tbl>")
