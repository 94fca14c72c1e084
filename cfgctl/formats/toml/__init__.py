"""Reading and editing TOML."""
