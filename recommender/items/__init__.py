"""Engines that recommend artists from plays, tags, descriptions and friends."""
