"""The vote among outside systems, whose output comes in files."""
