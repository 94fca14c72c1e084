"""How Claude Code turns its settings files and flags into values."""
