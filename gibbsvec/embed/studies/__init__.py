"""Studies of one fit under other weights: stability, drift, trace, and slices in one space."""
