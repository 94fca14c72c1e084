"""Whether Codex would allow a command or a tool call."""
