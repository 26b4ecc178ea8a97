"""The gateway's HTTP side: LibreTranslate's API, and the web page."""
