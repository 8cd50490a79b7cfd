"""Other SPARQL servers: as the store, and as sources of linked data."""
