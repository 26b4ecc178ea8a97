"""Finding a source's atoms in its translation."""

import pytest

from tilmach_common.text.atoms import AtomFinder
from tilmach_common.text.copied_atoms import with_atoms_restored
from tilmach_common.text.languages import get_language

TURKISH = get_language("tr")


def atoms_of(line):
    def never(word):
        return False

    finder = AtomFinder(language=TURKISH, is_foreign=never, is_unknown=never, is_unknown_name=never)
    return [word for word in finder.regroup(line, TURKISH.words(line)) if word.atom_class]


def test_a_formula_and_the_value_after_it_can_move_apart():
    assert [atom.surface for atom in atoms_of("=MAK(4;9) 9 olur")] == ["=MAK(4;9)", "9"]


@pytest.mark.parametrize(
    ("source", "translation", "restored"),
    [
        ("en az 2,5 ve en çok 7", "最多7，至少2.5", "最多7，至少2,5"),
        ("=MAK(4;9) 9 olur", "=MAX(4;9)得到9", "=MAK(4;9)得到9"),
        ("3 sayfa", "三页", "三页"),
        ("2,5 ile 3,5", "约3.0", "约3.0"),  # which of the two it stands for is unknown
    ],
)
def test_a_respelt_atom_is_taken_for_the_sources(source, translation, restored):
    assert with_atoms_restored(translation, atoms_of(source)) == restored
