"""Reads and writes users' files, for both training and translating."""
