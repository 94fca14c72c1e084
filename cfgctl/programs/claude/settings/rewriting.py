"""Values that Claude Code rewrites as it reads a file."""

import sys
from typing import Any

from cfgctl.catalog import Spec
from cfgctl.model import Scope, keys
from cfgctl.programs.claude.settings.refinements import is_server_name
from cfgctl.resolve import Draft

_NO_ATTRIBUTION = {"commit": "", "pr": "", "sessionUrl": False}
_SERVER_MEMBERS = ("type", "url", "headers", "oauth", "timeout", "alwaysLoad")


def before_checking(layer: Draft, root: Spec) -> None:
    for old in list(layer.data):
        new = spec.row.alias_of if (spec := root.child(old)) else ""
        if new and layer.data.get(new) is not None:
            layer.ignore((old,), f"{new} is in the same file", shown=(new,))
        elif new:
            layer.rename((old,), (new,))
    for name, value in list(keys.typed(layer.data, ("env",), dict).items()):
        if not isinstance(value, str):
            layer.put(("env", name), as_javascript_string(value))
    if layer.name == Scope.MANAGED:
        _accept_short_forms(layer)
        return
    for name in ("enabledMcpjsonServers", "disabledMcpjsonServers"):
        if isinstance(layer.data.get(name), str) and is_server_name(layer.data[name]):
            layer.put((name,), [layer.data[name]])


def _accept_short_forms(layer: Draft) -> None:
    for name in ("files", "envVars"):
        key = ("sandbox", "credentials", name)
        if isinstance(layer.get(key), dict):
            layer.put(key, [layer.get(key)])
    if isinstance(layer.data.get("allowedChannelPlugins"), list):
        layer.put(("allowedChannelPlugins",), list(map(_channel_plugin, layer.data["allowedChannelPlugins"])))


def _channel_plugin(entry: Any) -> Any:
    plugin, _, marketplace = entry.partition("@") if isinstance(entry, str) else ("", "", "")
    return {"marketplace": marketplace, "plugin": plugin} if plugin and marketplace else entry


def after_checking(layer: Draft) -> None:
    if isinstance(layer.data.get("attribution"), bool):
        layer.put(("attribution",), {} if layer.data["attribution"] else _NO_ATTRIBUTION)
    if layer.data.get("disableDeepLinkRegistration") is True:
        layer.put(("disableDeepLinkRegistration",), "disable")
    elif layer.data.get("disableDeepLinkRegistration") is False:
        layer.ignore(("disableDeepLinkRegistration",), "false is read as not set")
    for name, server in list(layer.data.get("managedMcpServers", {}).items()):
        known = {member: value for member, value in server.items() if member in _SERVER_MEMBERS}
        layer.put(("managedMcpServers", name), known | {"type": server["type"].removeprefix("streamable-")})


def as_javascript_string(value: Any) -> str:
    if isinstance(value, list):
        return ",".join("" if item is None else as_javascript_string(item) for item in value)
    if isinstance(value, dict):
        return "[object Object]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return value if isinstance(value, str) else _javascript_number(value)


def _javascript_number(number: float) -> str:
    if abs(number) < 2**53 and number == int(number):
        return str(int(number))
    if abs(number) > sys.float_info.max:
        return "Infinity" if number > 0 else "-Infinity"
    from decimal import Decimal

    shortest = Decimal(repr(float(Decimal(number)))).normalize()
    return format(shortest, "f" if -7 < shortest.adjusted() < 21 else "e")
