"""Whatever the caller gives as a corpus, to the raw text of each shard."""
