"""The files of a model, and the manifest that lists them."""
