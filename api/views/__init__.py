"""Answers as sentences, JSON, reports and playlist files, each written once for every way in."""
