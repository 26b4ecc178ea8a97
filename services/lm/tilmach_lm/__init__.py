"""The lm service: neural language models that score sentences and predict words."""
