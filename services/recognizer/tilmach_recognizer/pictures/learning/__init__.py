"""Trains a reader on text that it prints and degrades for itself."""
