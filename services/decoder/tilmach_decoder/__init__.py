"""The decoder service: phrase-based translation of one granularity."""
