"""Which entries of mcpServers Claude Code takes. It checks only the members that belong to an entry's type."""

from collections.abc import Callable, Iterator
from typing import Any

from cfgctl.catalog import ShapeCheck
from cfgctl.model import Key, Table, keys
from cfgctl.programs.claude import PROGRAM

_COMMON = ("type", "timeout", "alwaysLoad")
_REMOTE = ("url", "headers", "headersHelper")
# The first member of each is required. The program's other types are for its own use, and a file cannot choose them.
_MEMBERS = {
    "stdio": ("command", "args", "env"),
    "ws": _REMOTE,
    **dict.fromkeys(("http", "streamable-http", "sse"), (*_REMOTE, "oauth", "tools")),
}
_RESERVED_NAMES = ("workspace", "claude-in-chrome", "computer-use")


def _is_positive(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < 2**53 and value % 1 == 0


def _are_tools(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(tool, dict) for tool in value)


_UNCATALOGUED: dict[Key, tuple[Callable[[Any], bool], str]] = {
    ("timeout",): (_is_positive, "a whole number above zero and below 2^53"),
    ("alwaysLoad",): (lambda value: isinstance(value, bool), "true or false"),
    ("headersHelper",): (lambda value: isinstance(value, str), "a string"),
    ("tools",): (_are_tools, "a list of objects"),
    ("oauth",): (lambda value: isinstance(value, dict), "an object"),
    ("oauth", "callbackPort"): (_is_positive, "a whole number above zero and below 2^53"),
    ("oauth", "scopes"): (lambda value: isinstance(value, str), "one string, with spaces between the scopes"),
    ("oauth", "authServerMetadataUrl"): (lambda value: str(value).startswith("https://"), "an https:// address"),
}


def members(server: Table) -> Table:
    own = _MEMBERS.get(str(server.get("type", "stdio")), ())
    return {name: value for name, value in server.items() if name in own or name in _COMMON}


def fault(key: Key, server: Any) -> str | None:
    """Why Claude Code skips an entry."""
    return next((f"{keys.dotted(at)} {text}" for at, text in faults(key, server)), None)


def faults(key: Key, server: Any) -> Iterator[tuple[Key, str]]:
    if not isinstance(server, dict):
        yield key, "must be an object"
        return
    kind, checked = str(server.get("type", "stdio")), members(server)
    if key[-1] in _RESERVED_NAMES:
        yield key, "has a name that Claude Code keeps for itself"
    if kind not in _MEMBERS:
        yield (*key, "type"), f"must be one of {', '.join(_MEMBERS)}"
    elif (required := _MEMBERS[kind][0]) not in server:
        yield key, 'needs a "type", such as "http", beside its url' if "url" in server else f"needs a {required}"
    report = ShapeCheck(checked, PROGRAM.catalog.spec("mcpServers.*", "mcp"), key, "an object")
    yield from ((found.key, found.text) for found in report.faults)
    for member, (is_right, expected) in _UNCATALOGUED.items():
        if any(not is_right(value) for _, value in keys.expand(member, checked)):
            yield (*key, *member), f"must be {expected}"
