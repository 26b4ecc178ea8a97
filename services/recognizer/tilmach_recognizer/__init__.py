"""Reads the text of scans, PDF files and recordings."""
