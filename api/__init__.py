"""The ways in: the command line and the web application, over one set of workflows."""
