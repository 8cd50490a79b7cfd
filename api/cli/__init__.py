"""The `linernotes` command."""
