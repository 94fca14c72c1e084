"""Claude Code's permission rules, and whether they allow a tool call."""
