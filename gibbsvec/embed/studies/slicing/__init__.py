"""Documents to slices by a column, and to the blocks that count as independent."""
