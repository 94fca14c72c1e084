"""Install the real Codex and Claude Code, run them sealed, and ask what they make of a configuration."""
