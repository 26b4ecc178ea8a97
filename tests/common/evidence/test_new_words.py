import pytest

from tilmach_common.evidence.new_words import NewWord, NewWords
from tilmach_common.text.languages import get_language


@pytest.mark.parametrize(
    ("language", "learnt", "other", "are_forms"),
    [
        ("tr", "koleksiyonu", "koleksiyonlarda", True),
        ("tr", "milyon", "milyar", False),
        ("ug", "ئالمىنى", "ئالما", True),
        ("mn", "тэмээний", "тэмээгээр", True),
        ("de", "drucker", "druckern", True),
        ("de", "million", "milliarde", False),
    ],
)
def test_only_forms_of_a_learnt_word_are_taken_for_it(language, learnt, other, are_forms):
    words = NewWords(get_language(language))
    words.add([NewWord(learnt)])
    assert words.relative(NewWord(other)) == (learnt if are_forms else None)
    words.remove([NewWord(learnt)])
    assert words.relative(NewWord(other)) is None and learnt not in words


def test_a_negative_form_is_not_taken_for_a_positive_one():
    words = NewWords(get_language("tr"))
    words.add([NewWord("imzalandı")])
    assert words.relative(NewWord("imzalanmış")) == "imzalandı"
    assert words.relative(NewWord("imzalanmadı", negates=True)) is None
