"""How a model turns target text into tokens and back: spacing, capitals and pieces of words."""
