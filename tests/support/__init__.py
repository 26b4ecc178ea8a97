"""Data, oracles and helpers for the tests."""
