"""One module for each command, whose function `command` runs it. `api.cli.main` lists them."""
