"""New text added to existing vectors. `method.py` has the method on one page."""
