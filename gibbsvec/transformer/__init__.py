"""Hugging Face models, run on texts or words. It needs the `probe` extra."""
