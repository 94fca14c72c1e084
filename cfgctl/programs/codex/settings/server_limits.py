"""Whether an MCP server is the one that an identity in requirements.toml describes."""

import re
from collections.abc import Iterator
from typing import Any

from cfgctl.catalog import Fault
from cfgctl.model import Code, Table, keys

_TEXT_OF = {"exact": "value", "prefix": "value", "regex": "expression"}
_EXPECTED = "must hold a command or a url: text, { executable, args } or { match, value } with a valid expression"


def faults(requirements: Table) -> Iterator[Fault]:
    for pattern in (("mcp_servers", "*", "identity"), ("plugins", "*", "mcp_servers", "*", "identity")):
        identities = keys.expand(pattern, requirements)
        yield from (Fault(Code.BAD_VALUE, key, _EXPECTED) for key, held in identities if not _is_identity(held))


def _is_identity(identity: Table) -> bool:
    command, url = identity.get("command"), identity.get("url")
    if isinstance(command, str) or isinstance(url, str):
        return True
    if isinstance(command, dict) and set(command) == {"executable", "args"} and len(identity) == 1:
        executable, args = command["executable"], command["args"]
        return isinstance(executable, str) and isinstance(args, list) and all(map(_is_matcher, args))
    return len(identity) == 1 and _is_matcher(url)


def _is_matcher(matcher: Any) -> bool:
    name = _TEXT_OF.get(keys.typed(matcher, ("match",), str))
    if not name or set(matcher) != {"match", name} or not isinstance(matcher[name], str):
        return False
    try:
        return name == "value" or bool(re.compile(matcher[name]))
    except re.error as error:
        return "bad escape" in error.msg  # Rust knows escapes that Python does not, such as \p


def allows(identity: Table, server: Table) -> bool | None:
    """None where the expression is one that only Rust can run."""
    command, url = identity.get("command"), identity.get("url")
    if isinstance(command, str):
        return server.get("command") == command
    if isinstance(url, str):
        return server.get("url") == url
    try:
        if command:
            args = server.get("args", [])
            is_alike = server.get("command") == command["executable"] and len(args) == len(command["args"])
            return is_alike and all(map(_matches, command["args"], args))
        return bool(url) and "url" in server and _matches(identity["url"], server["url"])
    except re.error:
        return None


def _matches(matcher: Table, text: str) -> bool:
    if matcher["match"] == "regex":
        return bool(re.fullmatch(matcher["expression"], text))
    return text.startswith(matcher["value"]) if matcher["match"] == "prefix" else bool(text == matcher["value"])
