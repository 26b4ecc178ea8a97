import numpy as np

from tilmach_common.model.vocabulary import Vocabulary, offsets_of
from tilmach_training.alignment.projection import Tokenised, overlaps


def tokenised(*sentences):
    """A + parts a word's tokens."""
    words = [sentence.split() for sentence in sentences]
    vocabulary = Vocabulary()
    tokens = vocabulary.encode([t for word in own for t in word.split("+")] for own in words)
    firsts = offsets_of([word.count("+") + 1 for own in words for word in own])
    plain = [[word.replace("+", "") for word in own] for own in words]
    return Tokenised(plain, tokens, firsts, np.array(list(map(len, vocabulary.spellings()))))


def test_each_token_finds_those_that_have_its_letters():
    old = tokenised("ev+ler+de", "calc'ta tablo+lar+ı aç")
    new = tokenised("calc 'ta tablo+ları aç", "evlerde")
    found = [row.nonzero()[0].tolist() for row in overlaps(new, old, [1, 0]).toarray()]
    assert found == [[3], [3], [4], [5, 6], [7], [0, 1, 2]]
