"""What the product does, one module per job, shared by the command line and the web."""
