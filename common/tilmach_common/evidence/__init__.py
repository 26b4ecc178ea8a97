"""Sentence pairs that help to translate a sentence: how they are analysed, kept and found."""
