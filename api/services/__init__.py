"""One module for each thing that a user does, shared by the command line and the web."""
