"""Learns how the target's words are cut into pieces."""
