"""The segmenter service: raw text to words, stems and morphemes."""
