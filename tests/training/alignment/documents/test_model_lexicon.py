from hypothesis import given
from hypothesis import strategies as st

from tilmach_training.alignment.documents.model_lexicon import ModelLexicon
from tilmach_training.alignment.documents.terms import words_of


def test_a_word_has_its_translations_and_other_text_has_none(fixed_model):
    lexicon = ModelLexicon(fixed_model)
    assert max(lexicon("كىتابنى"), key=lambda entry: entry.target_given_source).target == "书"
    assert lexicon("\u200b") == lexicon("42") == lexicon("YouTube") == []

    @given(st.text())
    def gives_probabilities(text):
        for word in words_of(text):
            assert all(0 < entry.target_given_source <= 1 for entry in lexicon(word))

    gives_probabilities()
