"""Codexify's launch flags, each of which stands for a key."""

from collections.abc import Sequence
from typing import Any

from cfgctl.catalog import pattern_key
from cfgctl.model import Scope
from cfgctl.resolve import Builder, Draft
from cfgctl.system import flags
from cfgctl.system.flags import SWITCH, VALUE

_FLAGS = {
    "--config": ("config", VALUE),
    "--work-dir": ("workDir", VALUE),
    "--multi-project": ("multiProject", SWITCH),
    "--project-clone-dir": ("projectCloneDir", VALUE),
    "--worktree-mode": ("worktrees.mode", VALUE),
    "--worktree-root": ("worktrees.root", VALUE),
    "--port": ("port", VALUE),
    "--api-key": ("apiKey", VALUE),
    "--codex-cli": ("codexMcp.enabled codexMcp.useCli", SWITCH),
    "--log-tool-payloads": ("toolLogging.mode", SWITCH),
    "--tool-log-level": ("toolLogging.level", VALUE),
    "--tool-log-max-request-bytes": ("toolLogging.maxRequestBytes", VALUE),
    "--tool-log-max-response-bytes": ("toolLogging.maxResponseBytes", VALUE),
    "--tool-log-redact-env": ("toolLogging.redactEnv", VALUE),
    "--audit-redact-env": ("audit.redactEnv", VALUE),
    "--audit": ("audit.logFile", VALUE),
    "--audit-log": ("audit.logFile", VALUE),
    "--audit-command-preview": ("audit.includeCommandPreview", SWITCH),
    "--openai-tunnel-id": ("openaiTunnel.tunnelId", VALUE),
    "--openai-tunnel-api-key-ref": ("openaiTunnel.apiKeyRef", VALUE),
    "--openai-tunnel-client": ("openaiTunnel.clientPath", VALUE),
    "--openai-tunnel-organization-id": ("openaiTunnel.organizationId", VALUE),
    **dict.fromkeys(("-v", "-vv", "--verbose", "--log-tool-calls"), ("", SWITCH)),
}


def config(args: Sequence[str]) -> str | None:
    return next((value for name, _, value in flags.read(args, _FLAGS) if name == "config"), None)


def layers(stack: Builder[None]) -> list[Draft]:
    by_flag: dict[str, Draft] = {}
    for names, flag, text in stack.launch_flags(_FLAGS):
        if names != "config":
            layer = by_flag.setdefault(flag, Draft(Scope.CLI, source=flag))
            for key in map(pattern_key, names.split()):
                spec = stack.spec.find(key)
                assert spec
                layer.put(key, _value(spec.row.type[0], text, layer.get(key)))
    return list(by_flag.values())


def _value(kind: str, text: str | None, earlier: Any) -> Any:
    if kind == "array":
        return [*earlier, text] if isinstance(earlier, list) else [text]
    if text is None:
        return True if kind == "boolean" else "all"
    return int(text) if kind == "integer" and text.isascii() and text.isdigit() and len(text) < 21 else text
