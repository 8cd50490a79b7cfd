"""Holding data out, measuring what the engines make of the rest, and choosing settings."""
