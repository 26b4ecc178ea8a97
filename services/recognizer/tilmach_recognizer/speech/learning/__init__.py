"""Makes a speech model and a wake word's detector for a translation model."""
