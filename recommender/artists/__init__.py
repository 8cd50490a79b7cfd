"""Engines that recommend artists from plays and tags."""
