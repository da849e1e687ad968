"""Reweightings of one ensemble on one basis: error bars for neighbours, and drift."""
