"""Finds the lines of a page, and reads them."""
