"""The graph: file formats, the log, what follows from it, stores, extraction and write-back."""
