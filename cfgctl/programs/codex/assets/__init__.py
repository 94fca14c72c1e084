"""Codex's companion files. kinds.py registers each kind."""
