# Remove one graph's triples from another. Doing it twice is harmless.
DELETE { GRAPH $target { ?subject ?property ?value } }
WHERE { GRAPH $source { ?subject ?property ?value } }
