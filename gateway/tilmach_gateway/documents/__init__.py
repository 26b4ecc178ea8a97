"""Reads the text out of files, and writes them again with its translation."""
