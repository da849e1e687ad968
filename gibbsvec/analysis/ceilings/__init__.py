"""Bounds on how often any decoder can recover a meaning from its utterance."""
