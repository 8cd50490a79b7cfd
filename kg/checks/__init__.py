"""Whether a store is well formed: SHACL shapes and an OWL reasoner."""
