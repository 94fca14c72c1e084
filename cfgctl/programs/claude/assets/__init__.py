"""Claude Code's companion files. kinds.py registers each kind."""
