"""The combiner service: a word-level vote among several systems."""
