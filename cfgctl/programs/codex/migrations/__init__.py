"""Codex's migrations."""
