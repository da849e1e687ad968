"""One fit that can be reweighted, and the studies built on it: stability and drift."""
