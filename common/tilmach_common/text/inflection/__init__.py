"""Decides which base forms a word may be an inflected form of."""
