"""`tilmach align`, as a user runs it."""

from collections import Counter

import pytest

from support.processes import run
from support.toy_corpus import TEST
from tilmach_formats.document import Upload
from tilmach_formats.tmx import tmx_pairs


@pytest.fixture
def files(tmp_path):
    """The translation lacks the first twelve sentences."""
    source, target = tmp_path / "a.html", tmp_path / "b.zh"
    source.write_text("".join(f"<p>{text}</p>" for text, _ in TEST), encoding="utf-8")
    target.write_text("\r\n".join(text for _, text in TEST[12:]), encoding="gb18030")
    return source, target


def test_a_model_gives_the_languages_and_the_lexicon(fixed_model, files, tmp_path):
    out = tmp_path / "memory.tmx"
    _, summary = run("align", *files, "--model", fixed_model, "--out", out)
    pairs = list(tmx_pairs(Upload(out.name, out.read_bytes(), "ug", "zh"), Counter()))
    assert [(pair.source, pair.target) for pair in pairs] == TEST[12:]
    assert not any(pair.is_correction or pair.changed for pair in pairs)
    assert "Pairs kept: 28" in summary
    assert "a.html: 12 of 40 sentences left out" in summary
    assert "12 in a row from sentence 1:" in summary


def test_without_a_model_or_the_train_extra_it_writes_to_standard_output(tmp_path):
    source, target = tmp_path / "a.txt", tmp_path / "b.txt"
    source.write_bytes(b"Prices\nRoom 12 costs <40> a night. Call 555 for a taxi to the station.")
    target.write_bytes("Цены\nНомер 12 стоит <40> за ночь. Такси до вокзала: 555.".encode("koi8-r"))
    (tmp_path / "sitecustomize.py").write_text(
        "import sys; sys.modules.update(eflomal=None, morfessor=None, scipy=None)"
    )
    options = ("--source", "en", "--target", "ru", "--encoding", "koi8-r")
    out, _ = run("align", source, target, *options, env={"PYTHONPATH": str(tmp_path)})
    pairs = list(tmx_pairs(Upload("out", out.encode(), "en", "ru"), Counter()))
    assert len(pairs) == 3
    assert pairs[1][1:3] == ("Room 12 costs <40> a night.", "Номер 12 стоит <40> за ночь.")


def test_unrelated_documents_write_nothing(fixed_model, files, tmp_path):
    files[1].write_text("\n".join(text for _, text in TEST[::-1]), encoding="utf-8")
    out = tmp_path / "memory.tmx"
    _, message = run("align", *files, "--model", fixed_model, "--out", out, status=1)
    assert "does not seem to be a translation" in message
    assert not out.exists()


def test_mistakes_are_named(fixed_model, files):
    model = ("--model", fixed_model)
    pdf, chinese = (files[1].with_suffix(suffix) for suffix in (".pdf", ".txt"))
    pdf.write_bytes(b"%PDF-1.4")
    chinese.write_bytes(files[1].read_bytes())
    for arguments, cause in (
        ((files[0], pdf, *model), "Save it as"),
        (files, "give --source and --target"),
        ((*files, *model, "--source", "mn"), "only ug to zh"),
        ((*files, *model, "--out", files[1]), "would be lost"),
        ((chinese, files[0], *model), "the other way round"),
        ((files[0], "absent.txt", *model), "absent.txt"),
    ):
        assert cause in run("align", *arguments, status=1)[1]
