- id: cfgctl-validate
  name: cfgctl validate
  description: Find what coding agents refuse, drop or ignore in their configuration.
  entry: cfgctl validate
  language: python
  # One run sees all the files, so that those which a program merges are checked together.
  require_serial: true
  # cfgctl refuses a file that it cannot place. tests/test_generated.py holds this to the programs' classify.
  files: |
    (?x)(^|/)(
      AGENTS(\.override)?\.md
      | \.(agents|codex)/skills/(.+/)?(?i:skill\.md)
      | (\.codex|etc/codex|OpenAI/Codex)/(
          config\.toml
          | hooks\.json
          | rules/.*\.rules
          | agents/.*\.toml
          | (?i:settings(\.local)?\.json|config\.(json|ya?ml))
        )
      | (etc/codex|OpenAI/Codex)/(managed_config|requirements)\.toml
      | \.codex/[^/]*\.config\.toml
      | (?i:\.codex/(config\.toml|settings\.json))
      | (?i:\.claude/(settings|settings\.local|mcp)\.json)
      | (\.mcp|managed-mcp|managed-settings)\.json
      | managed-settings\.d/[^./][^/]*\.json
      | codexify\.config\.json
      | \.codex-free/codex\.config\.json
    )$
