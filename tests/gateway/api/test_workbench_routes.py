"""The routes for documents and glossaries, on a real gateway with keys and each kind of state."""

import io

import httpx
import openpyxl
import pytest

import tilmach
from cluster import Cluster
from support.toy_corpus import TEST

PAIR = {"source": "ug", "target": "zh"}
BOOK, SENTENCE = "كىتاب", "دوختۇر بازاردا كىتابلارنى ئالدى."
KEYS = """
[[keys]]
key = "acme"
memories = ["acme"]
[[keys]]
key = "beta"
memories = ["beta"]
[[keys]]
key = "reader"
memories = ["acme"]
translate_only = true
"""
TERM_BASE = f"""<martif><text><body><termEntry>
<langSet xml:lang="ug"><tig><term>{BOOK}</term></tig></langSet>
<langSet xml:lang="zh"><tig><term>图书</term></tig></langSet></termEntry></body></text></martif>"""


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def served(request, small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    (folder / "keys.toml").write_text(KEYS)
    is_shared = request.param == "postgresql"
    state = request.getfixturevalue("postgresql").new_database() if is_shared else folder
    options, env = [f"--limited-keys={folder}/keys.toml"], {"TILMACH_STATE": str(state)}
    with Cluster(small_model, gateway=options, env=env | {"TILMACH_API_KEY": "owner"}) as cluster:
        yield cluster["gateway"].addresses


@pytest.fixture(scope="module")
def http(served):
    def call(key, path, method="POST", *, file=None, **fields):
        way = {"data": PAIR | fields, "files": {"file": file}} if file else {"json": PAIR | fields}
        return client.request(method, path, headers={"Authorization": f"Bearer {key}"}, **way)

    with httpx.Client(base_url=f"http://{served['http']}", trust_env=False, timeout=60) as client:
        yield call


def test_a_document_is_worked_on_only_with_its_memorys_rights(http):
    file = "C:\\دەرس.txt", f"{TEST[0][0]} {TEST[1][0]}\n"
    document = http("acme", "/page/documents/open", file=file).json()["id"]
    edit = {"row": 1, "text": "鑫。", "action": "confirm", "id": "a:1", "base": ""}
    asked = {"document": document, "rows": [1, 2], "row": 1, "edits": [edit], "q": "鑫"}
    for route in ("rows", "translate", "edit", "aids", "download", "delete"):
        path = f"/page/documents/{route}"
        assert http("beta", path, **asked).status_code == 404
        assert http("beta", path, **asked, memory="acme").status_code == 403
        assert http("reader", path, **asked).status_code == 403
    assert http("beta", "/page/documents/all").json() == []
    assert http("reader", "/page/documents/all").status_code == 403
    assert http("reader", "/page/documents/open", file=file).status_code == 403

    revision = http("acme", "/page/documents/edit", **asked).json()["header"]["revision"]
    [row] = http("acme", "/page/documents/translate", **asked, since=revision).json()["rows"]
    assert (row["number"], row["target"]["origin"]) == (2, "machine")
    download = http("acme", "/page/documents/download", **asked)
    assert download.text == f"鑫。{row['target']['text']}\n"
    assert download.headers["content-disposition"].endswith("%D8%B3_zh.txt")
    assert http("acme", "/page/documents/aids", **asked).json()["matches"][0]["percent"] == 100
    assert len(http("acme", "/page/memory/search", q="鑫").json()["lines"]) == 1
    assert http("beta", "/page/memory/search", q="鑫").json()["lines"] == []
    assert http("reader", "/page/memory/search", q="鑫").status_code == 403


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        (("a.exe", "a"), "file_unknown"),
        (("a.docx", "a"), "file_damaged"),
        (("a.txt", " \n"), "no_rows"),
        (("a.txt", "a\n" * 50_001), "too_many_rows"),
    ],
)
def test_a_bad_file_is_refused_with_its_reason(http, file, reason):
    reply = http("owner", "/page/documents/open", file=file)
    assert (reply.status_code, reply.json()["reason"]) == (400, reason)
    assert http("owner", "/page/documents/all").json() == []


def test_a_kept_term_serves_every_caller_of_its_memory(http, served):
    def translated(key, **fields):
        return http(key, "/translate", q=SENTENCE, **fields).json()["translatedText"]

    assert http("reader", "/glossary", q=BOOK, s="典籍").status_code == 403
    assert http("acme", "/glossary", q=f" {BOOK} ", s="典籍").json()["source"] == BOOK
    assert "典籍" in translated("reader")
    assert "典籍" not in translated("beta")
    assert "图书" in translated("acme", glossary={BOOK: "图书"})
    assert "典籍" in http("acme", "/complete", q=SENTENCE).json()["completions"][0]
    with tilmach.connect(served["grpc"], api_key="acme") as translator:
        assert "典籍" in translator.translate(SENTENCE)
    assert http("beta", "/glossary", "GET").json()["total"] == 0
    assert http("acme", "/glossary", "DELETE", q=BOOK).json()["target"] == "典籍"
    assert http("acme", "/glossary", "DELETE", q=BOOK).status_code == 404
    assert "典籍" not in translated("acme")


def test_terms_are_imported_searched_and_exported(http):
    def call(path, method="POST", **fields):
        return http("owner", path, method, memory="terms", **fields)

    workbook = openpyxl.Workbook()
    for row in (
        ("中文", "维吾尔文"),
        ("典籍", BOOK),
        ("", "نان"),
        ("-花", "گۈل"),
        ("苹果", "Apple"),
    ):
        workbook.active.append(row)
    workbook.save(stream := io.BytesIO())
    imported = call("/glossary/import", file=("a.xlsx", stream.getvalue())).json()
    assert imported == {"imported": 3, "replaced": 0, "leftOut": {"with an empty side": 1}}
    assert call("/glossary/import", file=("a.tbx", TERM_BASE)).json()["replaced"] == 1
    refusal = call("/glossary/import", file=("a.csv", "ug,zh\nنان,馕\nنان,面包\n")).json()
    assert refusal["values"] == {"first": 2, "line": 3}

    first = call("/glossary", "GET", page_size=2).json()
    assert (first["total"], first["terms"][0]) == (3, {"source": BOOK, "target": "图书"})
    assert len(call("/glossary", "GET", page_token=first["nextPageToken"]).json()["terms"]) == 1
    assert call("/glossary", "GET", search="aPP").json()["total"] == 1
    table = call("/glossary.csv", "GET").content.decode()
    assert table == f"\ufeffug,zh\r\nApple,苹果\r\n{BOOK},图书\r\nگۈل,'-花\r\n"
    assert call("/glossary", "GET", source="auto").status_code == 400
