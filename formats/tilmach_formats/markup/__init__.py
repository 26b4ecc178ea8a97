"""Takes tags out of a text, and puts them into its translation."""
