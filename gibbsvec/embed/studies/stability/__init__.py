"""Error bars for a word's neighbours."""
