"""Goes on from what a translator has typed."""
