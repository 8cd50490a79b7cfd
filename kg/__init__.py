"""The graph: stores, importers, identity, extraction to matrices and write-back."""
