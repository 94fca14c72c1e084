"""Claude Code hands out its schema; what a mistake costs is measured by making each one."""
