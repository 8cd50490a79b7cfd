"""What was said, entry by entry. Everything else in a store follows from it."""
