"""Recommendations and their reasons as RDF, written and read back."""
