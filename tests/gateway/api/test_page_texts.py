"""The page's catalogues, which need no browser."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import tilmach_gateway.api.http
from tilmach_common.v1.common_pb2 import NoticeKind
from tilmach_common.v1.translator_pb2 import WarningKind

PAGE = Path(tilmach_gateway.api.http.__file__).with_name("page")
CATALOGUES = sorted(path.parent for path in PAGE.rglob("en.json"))
SCRIPTS = {"zh": "[\u4e00-\u9fff]", "ug": "[\u0600-\u06ff]", "mn": "[\u0400-\u04ff]"}


def texts(folder, language):
    return json.loads((folder / f"{language}.json").read_text(encoding="utf-8"))


def placeholders(text):
    return set(re.findall(r"\{(\w+)\}", text))


NAMES = Counter(name for folder in CATALOGUES for name in texts(folder, "en"))


@pytest.mark.parametrize("language", SCRIPTS)
@pytest.mark.parametrize("folder", CATALOGUES, ids=lambda folder: folder.parent.name)
def test_every_text_is_in_every_language_with_the_same_placeholders(folder, language):
    english, own = texts(folder, "en"), texts(folder, language)
    assert own.keys() == english.keys()
    for name, text in own.items():
        assert placeholders(text) == placeholders(english[name]), name
        if len(re.findall(r"(?<!\{)\b[a-z]{3,}", english[name])) > 1:
            assert re.search(SCRIPTS[language], text), name


def test_no_two_catalogues_have_one_name():
    assert [name for name, count in NAMES.items() if count > 1] == []


def test_every_text_that_the_page_names_exists():
    named = r'(?:\b(?:say|text)\(|data-(?:text|label|title|placeholder)(?:=|": ))"([^"]+)"'
    files = [*PAGE.rglob("*.js"), PAGE / "index.html"]
    used = {name for file in files for name in re.findall(named, file.read_text(encoding="utf-8"))}
    assert "correct.save" in used
    assert used - NAMES.keys() == set()


def test_every_warning_notice_and_reason_has_its_wording():
    kinds = [*WarningKind.keys()[1:], *NoticeKind.keys()[1:]]
    wanted = {kind.lower().replace("_kind_", ".") for kind in kinds}
    root = Path(__file__).parents[3]
    for file in [*(root / "gateway").rglob("*.py"), root / "common/tilmach_common/limits.py"]:
        reasons = re.findall(r'\breason="(\w+)"', file.read_text(encoding="utf-8"))
        wanted |= {f"error.{reason}" for reason in reasons}
    assert {"warning.unknown_word", "error.key_wrong"} <= wanted
    assert wanted - NAMES.keys() == set()
