"""Approved translations: the training memory and users' corrections."""
