"""Every SPARQL query, one commented file each, and the binder that fills in their values."""
