"""Translates a test set, scores it and reports on it."""
