"""The steps of training. Each writes one folder."""
