"""Glossaries, and the search for their terms in a sentence."""
