"""From axioms to rules, and from rules to the triples that follow. It knows no store."""
