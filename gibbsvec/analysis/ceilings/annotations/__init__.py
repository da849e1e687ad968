"""The ways in which annotators' labels are published, and how each is recognised."""
