"""Matches that depend on how and where a word is written. The examples are model-written."""

import pytest

from tilmach_common.text.inflection.lemmatiser import Lemmatiser
from tilmach_common.text.languages import get_language
from tilmach_common.v1.common_pb2 import SourceToken
from tilmach_common.v1.segmenter_pb2 import View
from tilmach_common.v1.translator_pb2 import Term
from tilmach_gateway.glossary.matching import Glossary, find_terms
from tilmach_gateway.glossary.selection import TermSelector
from tilmach_gateway.glossary.source_words import VIEWS
from tilmach_gateway.glossary.term_index import TermIndex, word_key


def is_found(tag, term, text, corpus=()):
    language = get_language(tag)
    tokens = [
        SourceToken(
            text=word_key(word, language), surface=word.surface, kind=word.kind, word_index=n
        )
        for n, word in enumerate(language.words(text))
    ]
    index = TermIndex.of([Term(source=term, target="甲")], language)
    glossary = Glossary(index, Lemmatiser(language, corpus), get_language("zh"))
    return bool(find_terms(dict.fromkeys(VIEWS, View(tokens=tokens)), [glossary]))


@pytest.mark.parametrize(
    ("tag", "verb", "command"),
    [
        ("tr", "kaydetmek", "Dosyayı kaydet."),
        ("mn", "бичих", "имэйл бич"),
        ("ug", "ساقلىماق", "ھۆججەتنى ساقلا"),
        ("kk", "сақтау", "файлды сақта"),
    ],
)
def test_a_bare_stem_that_ends_a_clause_is_a_command(tag, verb, command):
    assert is_found(tag, verb, command)
    assert TermSelector([Term(source=verb, target="甲")], get_language(tag)).select([command])


def test_a_bare_stem_is_no_verb_before_another_word_or_if_the_corpus_has_it_as_a_noun():
    assert is_found("tr", "yazmak", "adını yaz")
    assert not is_found("tr", "yazmak", "yaz tatili")
    assert not is_found("tr", "yazmak", "bu yaz", ["yaz yazda yazdan yaza yazı yazla"] * 5)


def test_a_command_stays_a_verb_where_the_corpus_also_quotes_it_as_a_buttons_name():
    corpus = ["kaydet"] * 500 + ["kaydet'e kaydet'i kaydet'in"]
    corpus += ["kaydetmek kaydeder kaydetti kaydediyor kaydetme kaydetmeden"] * 20
    assert is_found("tr", "kaydetmek", "belgeyi kaydet", corpus)


@pytest.mark.parametrize("term", ["Нью-Йорк", "Нью Йорк"])
@pytest.mark.parametrize("text", ["Нью-Йоркийн цаг", "Нью Йоркийн цаг"])
def test_a_name_of_two_parts_is_found_with_or_without_its_hyphen(term, text):
    assert is_found("mn", term, text)
    assert not is_found("mn", term, "Нью, Йоркийн цаг")


def test_a_name_in_latin_letters_is_found_before_its_ending(embedded):
    [reply] = embedded.translate_batch(["دوست Turpanدا كۆردى."], glossary={"تۇرپان": "吐鲁番"})
    assert "吐鲁番" in reply.text
