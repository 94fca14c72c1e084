"""Plugins: which are enabled and load, and what each adds."""
