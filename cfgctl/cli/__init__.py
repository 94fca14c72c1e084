"""The command line: Typer parses it, cfgctl.api answers, and a renderer prints."""
