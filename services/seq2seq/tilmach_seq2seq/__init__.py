"""The attention model: a neural system behind the decoder's contract."""
