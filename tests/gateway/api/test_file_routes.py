import httpx

NEW, MACHINE = "ئوقۇغۇچى گۈلنى ئالدى.", "学生购买花。"


def test_a_file_in_a_named_encoding_comes_back_with_a_summary(site):
    fields = {"source": "auto", "target": "zh", "encoding": "utf-16-be"}
    files = {"file": ("ug.yml", f"ug:\n  a: {NEW}\n  b: 1\n".encode("utf-16-be"))}
    with httpx.Client(base_url=f"http://{site['http']}", trust_env=False, timeout=60) as http:
        reply = http.post("/translate_file", data=fields, files=files).json()
        assert http.get(reply["translatedFileUrl"]).text == f"zh:\n  a: {MACHINE}\n  b: 1\n"
        refusal = http.post("/translate_file", data=fields | {"encoding": "no"}, files=files)
    summary = {"fromMemory": 0, "byMachine": 1, "kept": {"not text": 1}, "skipped": {}}
    assert reply["summary"] == summary
    assert refusal.status_code == 400
