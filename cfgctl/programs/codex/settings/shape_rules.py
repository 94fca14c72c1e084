"""Rules across keys that Codex applies while it reads a table, beyond the catalog's types."""

import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from cfgctl.catalog import Fault
from cfgctl.model import Code, Key, Table, keys
from cfgctl.model.wording import listing
from cfgctl.programs.codex import PROGRAM
from cfgctl.programs.codex.settings import key_bindings

RESERVED_PROVIDERS = ("openai", "ollama", "lmstudio")
BEDROCK_PROVIDERS = ("amazon-bedrock", "amazon-bedrock-runtime")
# Built-in providers that can be adjusted, and the keys that each takes.
ADJUSTABLE_PROVIDERS = {
    **dict.fromkeys(BEDROCK_PROVIDERS, ("base_url", "auth", "http_headers", "aws")),
    "gcp": ("base_url", "auth", "http_headers", "project_id", "location", "credential_file"),
}
ENVIRONMENT = "shell_environment_policy"
ENVIRONMENT_LISTS = ("exclude", "include_only")

_ONLY_WITH = {
    "command": ("args", "env", "env_vars", "cwd"),
    "url": (
        "bearer_token_env_var", "http_headers", "env_http_headers", "http_headers_helper", "oauth", "oauth_resource",
        "auth",
    ),
}  # fmt: skip
_PROVIDER_DEFAULTS = {
    "name": "", "wire_api": "responses", "requires_openai_auth": False, "supports_websockets": False,
    "supports_standalone_web_search": False,
}  # fmt: skip
_HOUSEKEEPER = ("features", "guardianv3", "housekeeper")
_LONGEST_TIMEOUT = 2**64


def faults(data: Table) -> Iterator[Fault]:
    for key, server in _tables(data, "mcp_servers"):
        yield from _server(key, server)
    for key, provider in _tables(data, "model_providers"):
        yield from _provider(key, provider)
    yield from environment(data)
    workspace = data.get("forced_chatgpt_workspace_id")
    if isinstance(workspace, str) and "," in workspace:
        yield Fault(Code.BAD_VALUE, ("forced_chatgpt_workspace_id",), "cannot be a comma list; write a TOML list")
    if "tui" in data:
        yield from _interface(data)
    if "hooks" in data:
        for key, _ in keys.expand(("hooks", "*", "*", "hooks", "*", "command_windows"), data):
            yield from _both_spellings(data, key, "commandWindows")
    yield from _guardian(keys.typed(data, ("features", "guardianv2"), dict))
    for name in keys.typed(data, _HOUSEKEEPER, dict):
        # The catalog leaves this table open only because it lacks the shape of batch_limit.
        if name != "batch_limit" and not PROGRAM.catalog.spec().find((*_HOUSEKEEPER, name)):
            yield Fault(Code.UNKNOWN_KEY, (*_HOUSEKEEPER, name), "is not a key that this table takes")
    for key, _ in keys.expand(("ghost_snapshot", "ignore_untracked_files_over_bytes"), data):
        yield from _both_spellings(data, key, "ignore_large_untracked_files")
    for key, _ in keys.expand(("ghost_snapshot", "large_untracked_dir_warning_threshold"), data):
        yield from _both_spellings(data, key, "ignore_large_untracked_dirs")


def _tables(data: Table, name: str) -> Iterator[tuple[Key, Table]]:
    return (((name, held), table) for held, table in keys.typed(data, (name,), dict).items() if isinstance(table, dict))


def _both_spellings(data: Table, old: Key, new: str) -> Iterator[Fault]:
    if new in keys.dig(data, old[:-1]):
        yield Fault(Code.CONFLICT, old, f"is an old name of {new}, and both are set")


def _server(key: Key, server: Table) -> Iterator[Fault]:
    if "command" in server and "url" in server:
        yield clash(
            (*key, "url"), (*key, "command"), "cannot be set together with command: a server has one of the two"
        )
    elif "command" not in server and "url" not in server:
        yield Fault(Code.MISSING_KEY, key, "needs a command or a url, even when it is disabled")
    else:
        has, lacks = ("command", "url") if "command" in server else ("url", "command")
        for name in _ONLY_WITH[lacks]:
            if name in server:
                yield clash((*key, name), (*key, has), f"goes only with {lacks}, and this server has {has}")
    oauth = keys.typed(server, ("oauth",), dict)
    if "client_secret" in oauth and not str(oauth.get("client_id", "")).strip():
        yield Fault(Code.MISSING_KEY, (*key, "oauth"), "needs client_id beside client_secret")
    for name in ("token_endpoint_auth_method", "authorization_server_issuer"):
        if name in oauth and server.get("auth") != "ema_auth":
            yield Fault(Code.MISSING_KEY, (*key, "oauth", name), 'needs auth = "ema_auth" in the server')
    if "token_endpoint_auth_method" in oauth and "client_secret" not in oauth:
        yield Fault(Code.MISSING_KEY, (*key, "oauth"), "needs client_secret beside token_endpoint_auth_method")
    if "http_headers_helper" in server and server.get("environment_id", "local") != "local":
        yield clash((*key, "http_headers_helper"), (*key, "environment_id"), "is only for local servers")
    for name in ("startup_timeout_sec", "tool_timeout_sec"):
        if isinstance(server.get(name), float) and server[name] >= _LONGEST_TIMEOUT:
            yield Fault(Code.BAD_VALUE, (*key, name), "is too long a time")


def adjustments(key: Key, provider: Table) -> Iterator[Fault]:
    taken = ADJUSTABLE_PROVIDERS[str(key[1])]
    for name, value in provider.items():
        is_changed = name not in taken and not keys.same(value, _PROVIDER_DEFAULTS.get(name))
        if is_changed and PROGRAM.catalog.spec().knows((*key, name)):
            yield Fault(Code.CONFLICT, (*key, name), f"cannot be changed: this provider takes only {', '.join(taken)}")


def _aws(key: Key, provider: Table) -> Iterator[Fault]:
    aws = keys.typed(provider, ("aws",), dict)
    if key[1] not in BEDROCK_PROVIDERS:
        yield Fault(Code.CONFLICT, (*key, "aws"), f"is only for {listing(list(BEDROCK_PROVIDERS), 'and')}")
    if "auth" in provider:
        yield clash((*key, "aws"), (*key, "auth"), "cannot be set together with auth")
    if "credential_export" in aws and "profile" in aws:
        yield clash((*key, "aws", "profile"), (*key, "aws", "credential_export"), "cannot go with credential_export")
    if keys.typed(aws, ("auth_refresh",), dict).get("command", "aws") != "aws":
        yield Fault(Code.BAD_VALUE, (*key, "aws", "auth_refresh", "command"), 'must be "aws"')


def _is_private_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    host = parts.hostname or ""
    is_loopback = host in ("localhost", "::1") or host.startswith("127.")
    is_private = parts.scheme == "https" or (parts.scheme == "http" and is_loopback)
    return bool(host) and is_private and "@" not in parts.netloc and "#" not in url


def _provider(key: Key, provider: Table) -> Iterator[Fault]:
    if key[1] in RESERVED_PROVIDERS:
        text = f"redefines a built-in provider; name yours otherwise, such as {key[1]}-custom"
        yield Fault(Code.CONFLICT, key, text)
    elif key[1] not in ADJUSTABLE_PROVIDERS and not str(provider.get("name", "")).strip():
        yield Fault(Code.MISSING_KEY, key, "needs a name")
    if key[1] in BEDROCK_PROVIDERS:
        yield from adjustments(key, provider)
    if key[1] == "gcp" and not os.path.isabs(str(provider.get("credential_file", os.sep))):
        yield Fault(Code.BAD_VALUE, (*key, "credential_file"), "must be an absolute path")
    if "aws" in provider:
        yield from _aws(key, provider)
    if isinstance(provider.get("usage_url"), str) and not _is_private_url(provider["usage_url"]):
        yield Fault(Code.BAD_VALUE, (*key, "usage_url"), "must be an https URL without a user name or a fragment")
    if "auth" in provider:
        for name in ("env_key", "experimental_bearer_token", "requires_openai_auth"):
            if provider.get(name, False) is not False:
                yield clash((*key, name), (*key, "auth"), "cannot be set together with auth")
    if "gateway_oauth" in provider and "base_url" not in provider:
        yield Fault(Code.MISSING_KEY, key, "needs base_url for gateway_oauth")
    if isinstance(gateway := provider.get("gateway_oauth"), dict):
        can_sign_in = {"authorization_url", "token_url", "client_id"} <= set(gateway)
        if not can_sign_in and "credential_export" not in gateway:
            text = "needs credential_export, or authorization_url, token_url and client_id"
            yield Fault(Code.MISSING_KEY, (*key, "gateway_oauth"), text)


def _guardian(options: Table) -> Iterator[Fault]:
    key = ("features", "guardianv2")
    if type(threshold := options.get("review_threshold")) in (int, float) and not 0 <= options["review_threshold"] <= 1:
        yield Fault(Code.BAD_VALUE, (*key, "review_threshold"), f"must be from 0 to 1, not {threshold}")
    for kind in ("message", "tool") if "transcript" in options else ():
        part, whole = f"max_{kind}_entry_tokens", f"max_{kind}_transcript_tokens"
        if 0 < keys.typed(options, ("transcript", whole), int) < keys.typed(options, ("transcript", part), int):
            yield clash((*key, "transcript", part), (*key, "transcript", whole), f"must not exceed {whole}")


def environment(data: Table) -> Iterator[Fault]:
    policy = keys.typed(data, (ENVIRONMENT,), dict)
    if "filters" not in policy:
        return
    for name in ENVIRONMENT_LISTS:
        if name in policy:
            yield clash((ENVIRONMENT, name), (ENVIRONMENT, "filters"), "cannot be in the same file as filters")
    seen: dict[str, str] = {}
    for pattern in keys.typed(policy, ("filters",), dict):
        if seen.setdefault(pattern.lower(), pattern) != pattern:
            yield Fault(Code.CONFLICT, (ENVIRONMENT, "filters", pattern), "repeats a pattern in another letter case")


def _interface(data: Table) -> Iterator[Fault]:
    for key, bound in keys.expand(("tui", "keymap", "*", "*"), data):
        for binding in bound if isinstance(bound, list) else [bound]:
            if isinstance(binding, str) and not key_bindings.canonical(binding) and PROGRAM.catalog.spec().find(key):
                yield Fault(Code.BAD_VALUE, key, 'must be a key binding such as "ctrl-x" or "shift-enter"')


def clash(key: Key, other: Key, text: str) -> Fault:
    return Fault(Code.CONFLICT, key, text, other=other)
