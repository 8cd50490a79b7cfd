"""Records to facts."""
