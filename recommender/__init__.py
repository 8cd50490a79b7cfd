"""The mathematics. Sparse matrices in; scores and their reasons out."""
