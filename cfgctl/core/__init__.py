"""Resolving, checking and changing configuration, for any program."""
