"""Artificial languages whose joint distributions are known exactly."""
