"""Reads and cleans the training text, and numbers its tokens."""
