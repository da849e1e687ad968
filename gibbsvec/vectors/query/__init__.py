"""Questions about words: the nearest ones, and what to do about one that is unknown."""
