"""The stages that take a text from its segments to its translation."""
