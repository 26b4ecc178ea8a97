"""Counting n-grams, and estimating and querying n-gram language models."""
