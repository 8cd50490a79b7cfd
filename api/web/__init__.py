"""The web application: the SPARQL endpoint, linked data, pages and the JSON API."""
