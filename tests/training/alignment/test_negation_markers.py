import itertools

from tilmach_common.text.negation import Negation
from tilmach_training.alignment.negation_markers import learn_exceptions, learn_markers

VERBS = ["".join(letters) for letters in itertools.product("bdgkt", "aeiou", "lnr")]


def test_a_suffix_that_goes_with_negative_translations_is_learnt_for_new_words():
    text = [["ich", verb + ending] for verb in VERBS for ending in ("zuqi", "si", "ta")]
    negation = learn_markers(text, [s[1].endswith("zuqi") for s in text], Negation([], []))
    assert [negation.negates(w) for w in ("wopzuqi", "wopsi", "ich")] == [True, False, False]


def test_a_word_that_only_looks_negative_becomes_an_exception():
    text, negative = [["bless"]] * 5 + [["useless"]] * 5, [False] * 5 + [True] * 5
    negation = learn_exceptions(text, negative, Negation(["less$"], []))
    assert [negation.negates(w) for w in ("bless", "useless", "endless")] == [False, True, True]


def test_a_word_that_is_negative_only_beside_a_real_negation_becomes_an_exception():
    text = [["doubtless"]] * 5 + [["doubtless", "not"]] * 5 + [["useless"]] * 5
    negation = learn_exceptions(text, [False] * 5 + [True] * 10, Negation(["less$", "^not$"], []))
    assert [negation.negates(w) for w in ("doubtless", "useless", "not")] == [False, True, True]
