# Add one graph's triples to another. Doing it twice is harmless.
INSERT { GRAPH $target { ?subject ?property ?value } }
WHERE { GRAPH $source { ?subject ?property ?value } }
