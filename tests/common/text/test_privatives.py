import pytest

from tilmach_common.text.negation import reverses


# A guess gives the letters from the stem's last one on.
@pytest.mark.parametrize("letters", ["llos", "llosen", "rfreie", "eless", "psuz", "پسىز"])
def test_an_ending_that_means_without_reverses_its_word(letters):
    assert reverses(letters)


@pytest.mark.parametrize("letters", ["llosung", "sfreiheit", "ling"])
def test_other_endings_do_not(letters):
    assert not reverses(letters)
