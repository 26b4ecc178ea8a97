"""Reading documents as sentences. The texts are model-written."""

import textwrap

import docx
import pytest

from tilmach_common.errors import InvalidInputError
from tilmach_common.text.languages import get_language
from tilmach_training.alignment.documents.sentences import SplitDocument, read_document

ENGLISH, CHINESE = get_language("en"), get_language("zh")
SENTENCES = ["Saving", "Press Save & wait.", "Is 1 < 2?", "It is."]
FILES = {
    "a.txt": "Saving\r\n\r\nPress Save & wait.  Is 1 < 2? It is.\r\n",
    "book.en": "\ufeffSaving\nPress Save & wait.\nIs 1 < 2?\n \nIt is.",
    "a.HTML": "<h1>Saving</h1><script>no()</script>"
    "<p>Press <b>Sa</b>ve &amp;\nwait. Is 1 &lt; 2?<br>It is.",
    "a.md": "# Saving\n\nPress **Save** &\nwait. Is 1 < 2? [It](b.md) is.\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nSaving\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n<i>Press Save\n& wait.</i> Is 1 < 2? It is.\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_sentences(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name].encode())
    assert read_document(tmp_path / name, ENGLISH).sentences == SENTENCES


def test_a_word_file_gives_its_sentences_and_paragraphs(tmp_path):
    file = docx.Document()
    file.add_heading("Saving")
    paragraph = file.add_paragraph("Press ")
    paragraph.add_run("Save").bold = True
    paragraph.add_run(" & wait. Is 1 < 2? It is.")
    file.save(tmp_path / "a.docx")
    document = read_document(tmp_path / "a.docx", ENGLISH)
    assert document.sentences == SENTENCES
    assert document.ends_paragraph == [True, False, False, True]


def test_wrapped_lines_are_joined_and_a_list_is_not(tmp_path):
    sentences = [f"The clerk counted {n} boxes before the lorry left the yard." for n in range(12)]
    paragraphs = ["Boxes", " ".join(sentences[:7]), " ".join(sentences[7:])]
    path = tmp_path / "a.txt"
    path.write_text("\n\n".join(textwrap.fill(each, 70) for each in paragraphs))
    assert read_document(path, ENGLISH).sentences == ["Boxes", *sentences]
    for lines in (sentences, [f"Item {n}" for n in range(20)]):
        path.write_text("\n".join(lines))
        document = read_document(path, ENGLISH)
        assert (document.sentences, all(document.ends_paragraph)) == (lines, True)


def test_a_number_stays_with_its_sentence():
    document = SplitDocument.of(["2. Open it. Wait 3.5 s."], ENGLISH)
    assert document.sentences == ["2. Open it.", "Wait 3.5 s."]


def test_chinese_is_joined_without_spaces_except_after_a_heading():
    document = SplitDocument.of(["保存", "他说：“好。”然后走了。"], CHINESE)
    assert document.sentences == ["保存", "他说：“好。”", "然后走了。"]
    assert document.text(range(1, 3)) == "他说：“好。”然后走了。"
    assert document.text(range(2)) == "保存 他说：“好。”"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b" \n\n", "has no text"),
        ("a.po", b'msgid "a"\nmsgstr "b"\n', "both languages"),
        ("a.tmx", b'<tmx version="1.4"/>', "both languages"),
    ],
)
def test_what_is_not_a_document_is_refused(name, data, cause, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InvalidInputError, match=cause):
        read_document(tmp_path / name, ENGLISH)
