"""The engines' input, out of SPARQL queries over the facts."""
