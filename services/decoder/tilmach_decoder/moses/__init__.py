"""The boundary with Moses: its file formats and its escapes."""
