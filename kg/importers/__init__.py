"""Files to facts. Readers yield a few record types, and `statements` turns those into RDF."""
