"""Rules across keys that Codex applies while it reads a table, beyond the catalog's types."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core.shapes import Fault, listing
from cfgctl.model import Key, Table

RESERVED_PROVIDERS = ("openai", "ollama", "lmstudio")
BEDROCK_PROVIDERS = ("amazon-bedrock", "amazon-bedrock-runtime")
ENVIRONMENT = "shell_environment_policy"
ENVIRONMENT_LISTS = ("exclude", "include_only")

_ONLY_WITH = {
    "command": ("args", "env", "env_vars", "cwd"),
    "url": (
        "bearer_token_env_var", "http_headers", "env_http_headers", "http_headers_helper", "oauth", "oauth_resource",
        "auth", "http_headers_helper_env_vars",
    ),
}  # fmt: skip
_MODIFIERS = r"(?:(?:ctrl|control|alt|option|shift|cmd|command|super|meta)-)*"
_NAMED_KEYS = (
    "enter|return|tab|backspace|esc|escape|delete|del|insert|up|down|left|right|home|end|space|spacebar|minus|leader"
    "|page-?up|page-?down|pgup|pgdn|f(?:[1-9]|1[0-9]|2[0-4])"
)
_STROKE = f"{_MODIFIERS}(?:{_NAMED_KEYS}|[!-,.-~])"


def faults(data: Table) -> Iterator[Fault]:
    for key, server in _tables(data, "mcp_servers"):
        yield from _server(key, server)
    for key, provider in _tables(data, "model_providers"):
        yield from _provider(key, provider)
    yield from environment(data)
    workspace = data.get("forced_chatgpt_workspace_id")
    if isinstance(workspace, str) and "," in workspace:
        yield Fault("bad-value", ("forced_chatgpt_workspace_id",), None, "cannot be a comma list; write a TOML list")
    if "tui" in data:
        yield from _interface(data)
    for key, _ in keys.expand(("ghost_snapshot", "ignore_untracked_files_over_bytes"), data):
        yield from _both_spellings(data, key, "ignore_large_untracked_files")
    for key, _ in keys.expand(("ghost_snapshot", "large_untracked_dir_warning_threshold"), data):
        yield from _both_spellings(data, key, "ignore_large_untracked_dirs")


def _tables(data: Table, name: str) -> Iterator[tuple[Key, Table]]:
    return (((name, held), table) for held, table in keys.typed(data, (name,), dict).items() if isinstance(table, dict))


def _both_spellings(data: Table, old: Key, new: str) -> Iterator[Fault]:
    if new in keys.dig(data, old[:-1]):
        yield Fault("conflict", old, None, f"is an old name of {new}, and both are set")


def _server(key: Key, server: Table) -> Iterator[Fault]:
    if "command" in server and "url" in server:
        yield Clash(
            (*key, "url"), (*key, "command"), "cannot be set together with command: a server has one of the two"
        )
    elif "command" not in server and "url" not in server:
        yield Fault("missing-key", key, None, "needs a command or a url, even when it is disabled")
    else:
        has, lacks = ("command", "url") if "command" in server else ("url", "command")
        for name in _ONLY_WITH[lacks]:
            if name in server:
                yield Clash((*key, name), (*key, has), f"goes only with {lacks}, and this server has {has}")
    oauth = keys.typed(server, ("oauth",), dict)
    if "client_secret" in oauth and "client_id" not in oauth:
        yield Fault("missing-key", (*key, "oauth"), None, "needs client_id beside client_secret")
    if "http_headers_helper_env_vars" in server and not str(server.get("http_headers_helper")).startswith("/"):
        yield Fault("missing-key", key, None, "needs an absolute http_headers_helper for http_headers_helper_env_vars")


def _provider(key: Key, provider: Table) -> Iterator[Fault]:
    if key[1] in RESERVED_PROVIDERS:
        yield Fault(
            "conflict", key, None, f"redefines a built-in provider; name yours otherwise, such as {key[1]}-custom"
        )
    elif key[1] not in BEDROCK_PROVIDERS:
        if not str(provider.get("name", "")).strip():
            yield Fault("missing-key", key, None, "needs a name")
        if "aws" in provider:
            yield Fault("conflict", (*key, "aws"), None, f"is only for {listing(list(BEDROCK_PROVIDERS), 'and')}")
    if "auth" in provider:
        for name in ("env_key", "experimental_bearer_token", "requires_openai_auth"):
            if provider.get(name, False) is not False:
                yield Clash((*key, name), (*key, "auth"), "cannot be set together with auth")
    if "gateway_oauth" in provider and "base_url" not in provider:
        yield Fault("missing-key", key, None, "needs base_url for gateway_oauth")


def environment(data: Table) -> Iterator[Fault]:
    policy = keys.typed(data, (ENVIRONMENT,), dict)
    if "filters" not in policy:
        return
    for name in ENVIRONMENT_LISTS:
        if name in policy:
            yield Clash((ENVIRONMENT, name), (ENVIRONMENT, "filters"), "cannot be in the same file as filters")
    seen: dict[str, str] = {}
    for pattern in keys.typed(policy, ("filters",), dict):
        if seen.setdefault(pattern.lower(), pattern) != pattern:
            yield Fault("conflict", (ENVIRONMENT, "filters", pattern), None, "repeats a pattern in another letter case")


def _interface(data: Table) -> Iterator[Fault]:
    for key, _ in keys.expand(("tui", "presets", "*"), data):
        if key[-1] not in tuple("0123456789"):
            yield Fault("bad-value", key, None, "must be named by a single digit")
    for key, bound in keys.expand(("tui", "keymap", "*", "*"), data):
        bindings: list[Any] = bound if isinstance(bound, list) else [bound]
        for binding in bindings:
            if isinstance(binding, str) and not re.fullmatch(rf"\s*{_STROKE}(?:\s+{_STROKE})?\s*", binding.lower()):
                yield Fault("bad-value", key, None, 'must be a key binding such as "ctrl-x" or "shift-enter"')


class Clash(Fault):
    """A fault between two keys, which may come from two layers."""

    __slots__ = ("other",)

    def __init__(self, key: Key, other: Key, text: str) -> None:
        super().__init__("conflict", key, None, text)
        self.other = other
