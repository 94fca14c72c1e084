"""How Codex turns its config files and flags into values."""
