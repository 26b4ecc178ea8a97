"""Markdown: CommonMark, with GitHub's tables and footnotes, and front matter."""
