"""The grand-canonical ensemble: microstates, their weights, and the Hessian of ln Z."""
