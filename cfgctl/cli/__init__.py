"""The command line: arguments in, one core call, a renderer out."""
