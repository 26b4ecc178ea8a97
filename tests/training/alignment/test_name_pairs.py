import random

from hypothesis import given, settings
from hypothesis import strategies as st

from support import toy_names
from tilmach_common.text.languages import get_language
from tilmach_training.alignment.name_pairs import align_names, possible_name


def test_names_are_found_among_translations_and_cut_into_their_syllables():
    rng, names = random.Random(0), toy_names.names(600)
    characters = [chr(0x4E00 + i) for i in range(500)]
    pairs = [(name, toy_names.chinese(name)) for name in names[:300]]
    pairs += [(word, "".join(rng.choices(characters, k=2))) for word in names[300:]]
    found = align_names(pairs, syllabic=True)
    assert set(found) == set(range(300))
    units = {unit for own in found.values() for unit in own}
    assert units == {f"{letters} {han}" for letters, han in toy_names.SYLLABLES.items()}


def test_an_alphabet_may_be_the_target():
    pairs = [(name, toy_names.cyrillic(name)) for name in toy_names.names(300)]
    found = align_names(pairs, syllabic=False)
    assert len(found) == 300
    assert all(toy_names.cyrillic(a) == b for own in found.values() for a, b in map(str.split, own))


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.text("abc", min_size=1, max_size=9), st.text("甲乙", min_size=1, max_size=8))
    ),
    st.booleans(),
)
def test_the_units_of_a_pair_spell_both_its_sides(pairs, syllabic):
    for index, units in align_names(pairs * 5, syllabic=syllabic).items():
        sides = tuple(map("".join, zip(*map(str.split, units), strict=True)))
        assert sides == (pairs * 5)[index]


def test_only_one_word_in_another_script_may_be_a_name():
    mongolian = get_language("mn")
    assert possible_name("жон", ["John"], mongolian) == ("zhon", "john")
    assert possible_name("жон", list("约翰"), mongolian) == ("zhon", "约翰")
    assert not possible_name("жон", ["Джон"], mongolian)
    assert not possible_name("жон", ["the", "back"], mongolian)
    assert not possible_name("жон смит", list("约翰"), mongolian)
