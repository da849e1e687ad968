"""The one mechanism: a vector is a sum of shares, one for each group of text, free to reweigh."""
