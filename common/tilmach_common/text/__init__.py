"""Text handling. Training and serving both use it, so they cannot disagree."""
