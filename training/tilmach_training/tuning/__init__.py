"""Tunes the weights of the decoders, the vote and the rescoring on held-out sentences."""
