"""Claude Code's rules for values that a row of the catalog cannot state."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from cfgctl.catalog import Fault, Spec
from cfgctl.model import Code, Key, Table, keys

# Each is a key, and the end of a sentence that starts with it.
Complaints = Iterator[tuple[Key, str]]

_PACKAGE = r"(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*"
_SERVER_NAME = r"[A-Za-z0-9_-]+"
_SERVER_MATCHES = ("serverName", "serverCommand", "serverUrl")
_AWS_SLOTS = ("accessKeyIdVar", "secretAccessKeyVar", "sessionTokenVar")
AWS_PAIRS = ("sandbox", "credentials", "awsPairs")


def faults(data: Table, root: Spec) -> Iterator[Fault]:
    for name in filter(data.__contains__, _RULES):
        for key, text in _RULES[name]((name,), data[name]):
            yield Fault(Code.BAD_VALUE, key, text, spec=root.find(key))


def is_server_name(text: str) -> bool:
    return bool(re.fullmatch(_SERVER_NAME, text))


def _objects(key: Key, value: Any, *pattern: str) -> Iterator[tuple[Key, Table]]:
    return ((at, held) for at, held in keys.expand(pattern, value, key) if isinstance(held, dict))


def _urls(key: Key, table: Table, name: str) -> Complaints:
    url = table.get(name)
    if isinstance(url, str) and not _is_url(url.strip()):
        yield (*key, name), "must be a URL"


def _is_url(text: str) -> bool:
    scheme, colon, rest = text.partition(":")
    if scheme.lower() not in ("http", "https", "ws", "wss", "ftp"):
        return bool(colon and re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*", scheme))
    return bool(re.match(r"[/\\]*([^/?#]*@)?(\[[0-9A-Fa-f:.]+\]|[^\s/\\?#:@<>^|\[\]]+)(:\d*)?([/\\?#]|$)", rest))


def _hooks(key: Key, hooks: Any) -> Complaints:
    for at, handler in _objects(key, hooks, "*", "*", "hooks", "*"):
        if handler.get("type") == "http":
            yield from _urls(at, handler, "url")


def _server_names(key: Key, names: Any) -> Complaints:
    if isinstance(names, str):
        yield key, "must be a list of strings"


def _server_matches(key: Key, entries: Any) -> Complaints:
    for at, entry in _objects(key, entries, "*") if isinstance(entries, list) else ():
        name = entry.get("serverName")
        if sum(match in entry for match in _SERVER_MATCHES) != 1:
            yield at, f"must hold exactly one of {', '.join(_SERVER_MATCHES)}"
        elif isinstance(name, str) and name != name.strip():
            yield (*at, "serverName"), "must not start or end with a space"


def _managed_servers(key: Key, servers: Any) -> Complaints:
    for at, server in _objects(key, servers, "*") if isinstance(servers, dict) else ():
        if not is_server_name(str(at[-1])):
            yield at, "must have a name of letters, digits, - and _"
        elif server.get("type") not in ("http", "streamable-http", "sse"):
            yield at, 'must have the type "http" or "sse"'
        elif not keys.typed(server, ("url",), str).startswith("https://"):
            yield at, "needs a url that starts with https://"
        elif not {"command", "args", "env", "headersHelper"}.isdisjoint(server) or "${" in str(server):
            yield at, "cannot name a program to run or a ${VAR}"
        elif not isinstance(headers := server.get("headers", {}), dict) or set(map(type, headers.values())) - {str}:
            yield at, "needs strings for headers"


def _prices(key: Key, pricing: Any) -> Complaints:
    for at, prices in _objects(key, pricing, "overrides", "*"):
        if "cacheWrite" not in prices and not {"cacheWrite5m", "cacheWrite1h"} <= prices.keys():
            yield at, "needs cacheWrite, or both cacheWrite5m and cacheWrite1h"


def _quiet_hours(key: Key, hours: Any) -> Complaints:
    for name in ("start", "end") if isinstance(hours, dict) else ():
        if name in hours and not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", keys.typed(hours, (name,), str)):
            yield key, f'needs a time such as "22:00" for {name}'


def _named_marketplaces(key: Key, marketplaces: Any) -> Complaints:
    for at, source in _objects(key, marketplaces, "*", "source") if isinstance(marketplaces, dict) else ():
        yield from _marketplace(at, source)
        if source.get("source") == "settings" and keys.typed(source, ("name",), str) not in ("", at[1]):
            yield (*at, "name"), "must be the name that the marketplace is listed under"


def _listed_marketplaces(key: Key, sources: Any) -> Complaints:
    for at, source in _objects(key, sources, "*") if isinstance(sources, list) else ():
        yield from _marketplace(at, source)


def _marketplace(key: Key, source: Table) -> Complaints:
    kind = source.get("source")
    if kind in ("url", "npm"):
        yield from _urls(key, source, "url" if kind == "url" else "registry")
    if kind == "npm" and isinstance(source.get("package"), str) and not re.fullmatch(_PACKAGE, source["package"]):
        yield (*key, "package"), "must be the name of an npm package"
    if kind != "settings":
        return
    if re.search(r"[ /\\]|\.\.|^(\.|inline)$", keys.typed(source, ("name",), str)):
        yield (*key, "name"), 'must be a name without spaces or slashes, and not "inline"'
    for at, plugin in _objects(key, source, "plugins", "*"):
        if " " in keys.typed(plugin, ("name",), str):
            yield (*at, "name"), "must have no spaces"
        yield from _plugin_source((*at, "source"), plugin.get("source"))


def _plugin_source(key: Key, source: Any) -> Complaints:
    kind = keys.dig(source, ("source",))
    if isinstance(source, str) or kind == "unsupported":
        yield key, "must be a remote source, since the marketplace has no folder"
    elif kind == "npm":
        yield from _urls(key, source, "registry")
    elif kind == "archive" and not keys.typed(source, ("url",), str).startswith("https://"):
        yield (*key, "url"), "must start with https://"


def _sandbox(key: Key, sandbox: Any) -> Complaints:
    for name in ("bwrapPath", "socatPath"):
        path = keys.dig(sandbox, (name,))
        if isinstance(path, str) and not path.startswith("/"):
            yield (*key, name), "must be an absolute path"
    for at, service in keys.expand(("network", "allowMachLookup", "*"), sandbox, key):
        if isinstance(service, str) and "*" in service[:-1]:
            yield at, "can have a * only at its end"
    for name in ("files", "envVars"):
        for at, entry in _objects(key, sandbox, "credentials", name, "*"):
            yield from _mask(at, entry) if entry.get("mode") == "mask" else ()
    yield from _aws_pairs(keys.typed(sandbox, AWS_PAIRS[1:], list))


def _mask(key: Key, entry: Table) -> Complaints:
    extract, claims = entry.get("extract"), entry.get("maskClaims")
    if isinstance(extract, str) and not _captures(extract):
        yield (*key, "extract"), "must be a regular expression with a group"
    if isinstance(claims, list) and (not claims or "" in claims or "decode" not in entry):
        yield (*key, "maskClaims"), "must name a claim, and needs decode"
    if key[2] == "files" and keys.typed(entry, ("path",), str).endswith("/"):
        yield (*key, "mode"), 'must be "deny" for a folder'
    extracts = "extract" in entry or entry.get("onExtractNoMatch", "warn") != "warn"
    if key[2] == "envVars" and "decode" in entry and extracts:
        yield (*key, "decode"), 'goes with neither extract nor an onExtractNoMatch other than "warn"'


def _captures(pattern: str) -> bool:
    """Judged by its brackets, since Python's regular expressions are not JavaScript's."""
    bare = re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]", "x", pattern)
    return bare.count("(") == bare.count(")") and bool(re.search(r"\((?!\?)|\(\?<(?![=!])", bare))


def _aws_pairs(pairs: list[Any]) -> Complaints:
    seen: set[str] = set()
    for at, pair in _objects(AWS_PAIRS, pairs, "*"):
        names = [pair[slot] for slot in _AWS_SLOTS if isinstance(pair.get(slot), str)]
        if len(set(names)) < len(names):
            yield at, "must name a different variable in each member"
        elif seen.intersection(names):
            yield AWS_PAIRS, "must name each variable once"
        seen.update(names)


_RULES: dict[str, Callable[[Key, Any], Complaints]] = {
    "hooks": _hooks,
    "enabledMcpjsonServers": _server_names,
    "disabledMcpjsonServers": _server_names,
    "allowedMcpServers": _server_matches,
    "deniedMcpServers": _server_matches,
    "managedMcpServers": _managed_servers,
    "modelPricing": _prices,
    "extraKnownMarketplaces": _named_marketplaces,
    "strictKnownMarketplaces": _listed_marketplaces,
    "blockedMarketplaces": _listed_marketplaces,
    "quietHours": _quiet_hours,
    "sandbox": _sandbox,
}
