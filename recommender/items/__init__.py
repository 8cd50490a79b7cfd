"""The engine for artists and for tracks, from plays, tags, descriptions and friends."""
