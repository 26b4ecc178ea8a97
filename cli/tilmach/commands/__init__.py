"""One module for each subcommand: options in, a call to the code that does the work."""
