"""Where the programs' settings lie, below a world's root."""

from pathlib import Path

REPOSITORY = Path(__file__).parents[2]

CODEX = "home/.codex/config.toml"
CLAUDE = "home/.claude/settings.json"
SHARED = "repo/.claude/settings.json"
CODEXIFY = "home/.codexify/codexify.config.json"
TRUSTED = '[projects."$ROOT/repo"]\ntrust_level = "trusted"\n'

# Codex's other layers
SYSTEM = "etc/codex/config.toml"
PROFILE = "home/.codex/work.config.toml"
PROJECT = "repo/.codex/config.toml"
MANAGED = "etc/codex/managed_config.toml"
REQUIREMENTS = "etc/codex/requirements.toml"
