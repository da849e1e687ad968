"""Hidden states of Hugging Face models."""
