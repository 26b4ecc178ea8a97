import json
import os
import subprocess

import pytest

from support.processes import TILMACH, run, with_small_disk
from support.toy_corpus import TEST, TRAIN

NEW, (KNOWN, APPROVED) = TEST[0][0], TRAIN[0]


@pytest.fixture
def translate(gateway):
    return lambda *arguments, **options: run(
        "translate", "--server", gateway["grpc"], *arguments, **options
    )


def test_a_folder_keeps_its_tree_and_a_second_run_finishes_it(translate, embedded, tmp_path):
    files = {
        "app/ug.json": json.dumps({"a": KNOWN, "b": NEW, "c": "#fff"}),
        "app/layout.xml": "<LinearLayout/>",
        "bad.yml": "a: b: c",
        "logo.png": "",
        "page.MD": f"# {KNOWN}\n",
        ".git/a.txt": NEW,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    out = tmp_path / "zh"

    _, err = translate(tmp_path, "--out", out, status=1)
    assert sorted(path.name for path in out.rglob("*")) == ["app", "page.MD", "ug.json"]
    strings = json.loads((out / "app/ug.json").read_bytes())
    assert strings == {"a": APPROVED, "b": embedded.translate(NEW), "c": "#fff"}
    assert "bad.yml, line 1: this is not YAML" in err
    assert "translated 3 (2 from memory, 1 by machine), kept 1 (not text: 1), skipped 0" in err
    assert "translated, and not copied (1): app/layout.xml" in err
    assert "illustrations of the documents, and not copied (1): logo.png" in err

    (tmp_path / "bad.yml").write_text(f"a: {KNOWN}", encoding="utf-8")
    (out / "page.MD").write_text("edited")
    _, err = translate(tmp_path, "--out", out)
    assert (out / "bad.yml").read_text(encoding="utf-8") == f"a: {APPROVED}"
    assert (out / "page.MD").read_text() == "edited"
    assert "1 of 5 files written" in err


def test_an_unknown_format_is_refused_but_a_corpus_file_is_not(translate, tmp_path):
    for name in ("a.strings", "a.uig_Arab"):
        (tmp_path / name).write_text(KNOWN, encoding="utf-8")
    assert "only these kinds" in translate(tmp_path / "a.strings", status=1)[1]
    out, err = translate(tmp_path / "a.uig_Arab")
    assert out == f"{APPROVED}\n"
    assert "translated 1 (1 from memory" in err


@pytest.mark.parametrize(
    ("encoding", "options"), [("utf-16", ()), ("utf-16-be", ("--encoding", "utf-16-be"))]
)
def test_standard_input_in_another_encoding(translate, encoding, options):
    assert translate(*options, stdin=f"{KNOWN}\r\n".encode(encoding))[0] == f"{APPROVED}\n"


def test_a_full_disk_leaves_no_file(translate, tmp_path):
    (tmp_path / "a.txt").write_text(f"{KNOWN}\n" * 50, encoding="utf-8")
    arguments = (tmp_path / "a.txt", "--out", tmp_path / "b.txt")
    assert "b.txt: File too large" in translate(*arguments, status=1, largest_file=100)[1]
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_a_cut_standard_output_is_an_error(gateway, tmp_path, name):
    (path := tmp_path / name).write_text(f"{KNOWN}\n\n" * 50, encoding="utf-8")
    with (tmp_path / "out").open("wb") as out:
        result = subprocess.run(
            [*with_small_disk(100), *TILMACH, "translate", "--server", gateway["grpc"], path],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            check=False,
        )
    assert (result.returncode, result.stderr) == (1, b"error: standard output: File too large\n")


def test_min_quality_names_why_there_is_no_score(translate, tmp_path):
    arguments = (tmp_path / "a.po", "--min-quality", 50, "--system", "stem")
    assert "one --system has no quality score" in translate(*arguments, status=1)[1]


def test_a_closed_standard_output_is_an_error(gateway):
    command = ["sh", "-c", 'exec "$@" >&-', "sh", *TILMACH, "translate"]
    done = subprocess.run(
        [*command, "--server", gateway["grpc"]],
        input=NEW.encode(),
        capture_output=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (1, b"error: standard output: it is closed\n")


def test_a_closed_standard_input_is_an_error(gateway):
    command = ["sh", "-c", 'exec "$@" <&-', "sh", *TILMACH, "translate"]
    done = subprocess.run([*command, "--server", gateway["grpc"]], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (1, b"error: standard input: it is closed\n")


def test_an_output_named_for_another_format_gets_a_warning(translate, tmp_path):
    (tmp_path / "a.md").write_text(KNOWN, encoding="utf-8")
    assert "not converted" in translate(tmp_path / "a.md", "--out", tmp_path / "a.docx")[1]
    assert "not converted" not in translate(tmp_path / "a.md", "--out", tmp_path / "b.markdown")[1]
