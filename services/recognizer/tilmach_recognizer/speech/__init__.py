"""Turns recordings and live speech into text."""
