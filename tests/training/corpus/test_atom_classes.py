from tilmach_common.text.copied_atoms import target_words
from tilmach_common.text.languages import get_language
from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import ATOM_CLASS_CODE, ATOM_CLASS_NUMBER, TOKEN_KIND_PROTECTED
from tilmach_training.corpus.atom_classes import translated_atoms


def atom(surface, atom_class=ATOM_CLASS_CODE):
    return Word(TOKEN_KIND_PROTECTED, surface, 0, len(surface), (), atom_class)


def test_an_atom_is_found_where_it_stands_alone_and_leaves_its_suffix():
    five, file = atom("5", ATOM_CLASS_NUMBER), atom("a.pdf")
    words = target_words("15 değil 5 a.pdf'yi", [five, file], get_language("tr"))
    assert list(words) == ["15", "değil", five, file, "'yi"]


def test_only_what_the_corpus_keeps_translating_stops_being_an_atom():
    atoms = [atom("3D"), atom("MP3"), atom("a.txt"), atom("7", ATOM_CLASS_NUMBER)]
    pairs = [(atoms, "3B MP3 b.txt yedi")] * 3 + [([atom("2D")], "2B")]
    assert translated_atoms(pairs) == ["3d"]
