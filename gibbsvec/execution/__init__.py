"""Where tasks run and their results stay: threads, scratch files or a cluster."""
