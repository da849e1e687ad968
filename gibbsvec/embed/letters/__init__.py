"""Words that share a stem pool their evidence."""
