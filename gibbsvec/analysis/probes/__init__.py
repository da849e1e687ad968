"""Small decoders from features to meanings, trained many at a time."""
