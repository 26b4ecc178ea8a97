"""Logs, metrics and traces. None of them ever holds a user's text."""
