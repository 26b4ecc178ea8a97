import pytest

from tilmach_common.model.memory import Entry, sentence_key
from tilmach_common.text.languages import get_language
from tilmach_gateway.memory.concordance import concordance

TURKISH = get_language("tr")
ENTRIES = [
    Entry(sentence_key(source, TURKISH), source, target, is_html="<" in source)
    for source, target in [
        ("İleti SINIRI aşıldı", "Message limit exceeded"),
        ("Yeni <span id=0>ileti</span> yaz", "Write a <span id=0>new</span> message"),
        ("İleti SINIRI aşıldı", "Message limit exceeded"),
        ("Fiyat (a+b)", "Price (a+b)"),
    ]
]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("ileti", [["İleti"], ["ileti"]]),
        ("sınırı", [["SINIRI"]]),
        ("yeni  İLETİ", [["Yeni ileti"]]),
        ("MESSAGE", [["Message"], ["message"]]),
        ("(a+b)", [["(a+b)", "(a+b)"]]),
        ("span", []),
        (" ", []),
    ],
)
def test_words_are_found_on_either_side_in_any_case(query, found):
    hits = concordance(query, ENTRIES, TURKISH, 10)
    assert found == [
        [hit.source[a:b] for a, b in hit.in_source] + [hit.target[a:b] for a, b in hit.in_target]
        for hit in hits
    ]


def test_a_word_from_a_pdf_finds_its_usual_spelling():
    uyghur, source = get_language("ug"), "بۇ كىتاب"
    entry = Entry(sentence_key(source, uyghur), source, "这本书")
    [hit] = concordance("ﻛﯩﺘﺎﺏ", [entry], uyghur, 10)
    assert hit.in_source == [(3, 8)]
