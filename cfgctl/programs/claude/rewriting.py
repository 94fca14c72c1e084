"""Values that Claude Code rewrites as it reads a file."""

from __future__ import annotations

from typing import Any

from cfgctl import keys
from cfgctl.core.layers import Layer
from cfgctl.model import MISSING, Key

_ALIASES = {"additionalMarketplaces": "extraKnownMarketplaces", "allowedMarketplaces": "strictKnownMarketplaces"}
_NO_ATTRIBUTION = {"commit": "", "pr": "", "sessionUrl": False}
_NETWORK, _FILES = ("sandbox", "network"), ("sandbox", "filesystem")
# On Linux: (table, list as written, the member that an object in it gives, the lists that it feeds)
_SANDBOX_LISTS = (
    (_NETWORK, "deny", "domain", ("deniedDomains",)),
    (_NETWORK, "allow", "domain", ()),
    (_NETWORK, "ask", "domain", ()),
    (_FILES, "allow", "path", ("allowWrite",)),
    (_FILES, "deny", "path", ("denyRead", "denyWrite")),
    (_FILES, "ask", "path", ("denyRead", "denyWrite")),
)


def before_checking(layer: Layer) -> None:
    for old, new in _ALIASES.items():
        if old in layer.data and layer.data.get(new) is not None:
            layer.withdraw((old,), "ignored", f"{new} is in the same file", shown=(new,))
        elif old in layer.data:
            layer.rename((old,), (new,))
    for name, value in list(keys.typed(layer.data, ("env",), dict).items()):
        if not isinstance(value, str):
            layer.put(("env", name), as_javascript_string(value))


def after_checking(layer: Layer, platform: str) -> None:
    if isinstance(layer.data.get("attribution"), bool):
        layer.put(("attribution",), {} if layer.data["attribution"] else _NO_ATTRIBUTION)
    if platform == "linux" and "sandbox" in layer.data:
        for table, name, member, feeds in _SANDBOX_LISTS:
            _feed(layer, (*table, name), member, feeds)


def _feed(layer: Layer, key: Key, member: str, feeds: tuple[str, ...]) -> None:
    written = layer.get(key)
    if written is MISSING:
        return
    items = (
        [item.get(member) if isinstance(item, dict) else item for item in written]
        if isinstance(written, list)
        else [None]
    )
    # A deny that cannot be read denies everything.
    items = [item if isinstance(item, str) else "*" for item in items]
    for name in feeds if items else ():
        fed = (*key[:-1], name)
        held = layer.get(fed)
        layer.put(fed, list(dict.fromkeys([*keys.typed(held, (), list), *items])), key if held is MISSING else None)
    if not feeds:
        layer.withdraw(key, "ignored", "Claude Code does not use this list on Linux", code="ignored-key")
    elif len(feeds) == 1:
        layer.take(key)


def as_javascript_string(value: Any) -> str:
    if isinstance(value, list):
        return ",".join("" if item is None else as_javascript_string(item) for item in value)
    if isinstance(value, dict):
        return "[object Object]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return str(value).replace("e-0", "e-") if isinstance(value, float) else str(value)
