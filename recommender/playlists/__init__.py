"""Predicting, recommending and composing playlists (Chedrawy and Abidi 2009)."""
