"""Tables of utterances and meanings, ready to featurize."""
