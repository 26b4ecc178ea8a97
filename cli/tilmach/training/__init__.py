"""From raw text to a tuned model."""
