"""Finds which words of a sentence pair translate each other."""
