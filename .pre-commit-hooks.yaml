- id: cfgctl-validate
  name: cfgctl validate
  description: Find what coding agents refuse, drop or ignore in their configuration.
  entry: cfgctl validate
  language: python
  # One run sees all the files, so that those which a program merges are checked together.
  require_serial: true
  # cfgctl refuses a file that it cannot place. python -m scripts.generate writes this pattern.
  files: |
    (?x)(^|/)(
      \.codex/config\.toml
      | (?:etc/codex|OpenAI/Codex)/config\.toml
      | \.codex/[^/]*\.config\.toml
      | (?:etc/codex|OpenAI/Codex)/managed_config\.toml
      | (?:etc/codex|OpenAI/Codex)/requirements\.toml
      | \.codex/(?i:settings(?:\.local)?\.json|config\.(?:json|ya?ml))
      | (?:etc/codex|OpenAI/Codex)/(?i:settings(?:\.local)?\.json|config\.(?:json|ya?ml))
      | (?i:\.codex/(?:config\.toml|settings\.json))
      | AGENTS(?:\.override)?\.md
      | \.(?:agents|codex)/skills/(?:.+/)?(?i:skill\.md)
      | \.codex/rules/.*\.rules
      | (?:etc/codex|OpenAI/Codex)/rules/.*\.rules
      | \.codex/hooks\.json
      | (?:etc/codex|OpenAI/Codex)/hooks\.json
      | \.codex/agents/.*\.toml
      | (?:etc/codex|OpenAI/Codex)/agents/.*\.toml
      | \.claude/settings\.json
      | \.claude/settings\.local\.json
      | managed-settings(?:\.d/[^./][^/]*)?\.json
      | (?i:\.claude/(?:settings|settings\.local|mcp)\.json)|\.claude/\.mcp\.json|\.claudeignore
      | \.claude/managed-(?:mcp|settings)\.json
      | CLAUDE\.md|\.claude/rules/.*\.mdc?
      | CLAUDE\.local\.md
      | \.claude/skills/(?:.+/(?i:skill\.md)|[^/]+\.md)
      | \.claude/commands/.*\.md
      | \.claude/agents/.*\.md
      | \.claude/output-styles/.*\.md
      | \.mcp\.json
      | managed-mcp\.json
      | \.claude-plugin/(?:plugin|marketplace)\.json
      | codexify\.config\.json
      | \.codex-free/codex\.config\.json
    )$
