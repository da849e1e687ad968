"""Second moments of the ensemble, and the pair correlations made from them."""
