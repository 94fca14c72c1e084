"""Guard hooks in the wrong place. Claude Code would sooner drop a file than run without them."""

from collections.abc import Iterator
from typing import Any

from cfgctl.catalog import Fault, Spec
from cfgctl.model import Code, Key, Table, keys

GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
CODE = Code.MISPLACED_KEY
_DEEPEST = 3
# People choose the names in these, so a name there is never taken for an event.
_FREE_TABLES = frozenset((
    "env", "skillOverrides", "managedMcpServers", "enabledPlugins", "extraKnownMarketplaces", "additionalMarketplaces",
    "modelSettings", "pluginConfigs", "mcpServers", "lspServers",
))  # fmt: skip
_CHECKED_FIRST = frozenset(("attributionProjectPolicy", "availableModelsMatch", "deniedModels", "lockedEffortLevel"))
_FREE_IN_A_HOOK = frozenset(("input", "headers"))


def strays(data: Table, faults: list[Fault], root: Spec, is_managed: bool) -> Iterator[Fault]:
    """A managed file loses only its hooks, and only for what is broken inside them."""
    events = root.catalog.spec("hooks").names
    faulty = {fault.key[:3] for fault in faults} if is_managed else None
    for key, text in _inside_hooks(data.get("hooks"), events, faulty):
        yield Fault(CODE, key, text)
    for name, value in () if is_managed else data.items():
        if name != "hooks" and name not in _CHECKED_FIRST:
            place = _find({name: value}, (), _DEEPEST + 1, events, _FREE_TABLES)
            if place:
                yield Fault(CODE, place, 'belongs inside "hooks"' + _under_an_event(place))


def _inside_hooks(hooks: Any, events: list[str], faulty: set[Key] | None) -> Iterator[tuple[Key, str]]:
    if _is_group(hooks, events) or (isinstance(hooks, list) and _may_guard(hooks, events)):
        yield ("hooks",), "must be an object with a list for each event"
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        key: Key = ("hooks", event)
        is_list = isinstance(groups, list)
        if event in events and is_list:
            suspects = [((*key, position), group) for position, group in enumerate(groups)]
            places = [_find(group, at, _DEEPEST, None, _FREE_IN_A_HOOK) for at, group in suspects]
            places = [place for place in places if place and (faulty is None or place[:3] in faulty)]
        else:
            places = [_find(groups, key, _DEEPEST, None if is_list or event in events else events, frozenset())]
        yield from ((place, 'belongs directly inside "hooks"' + _under_an_event(place)) for place in places if place)


def _under_an_event(place: Key) -> str:
    return "" if place[-1] in GUARD_EVENTS else ", in the list of an event"


def _find(value: Any, key: Key, depth: int, events: list[str] | None, skipped: frozenset[str]) -> Key | None:
    """The place of a guard event or, where `events` is given, of a group of hooks that is under none of them."""
    for event in GUARD_EVENTS if isinstance(value, dict) else ():
        if value.get(event) not in (None, []):
            return (*key, event)
    if events and _is_group(value, events):
        return key
    for name, member in keys.members(value) if depth else ():
        if isinstance(member, dict | list) and name not in skipped:
            place = _find(member, (*key, name), depth - 1, None if events and name in events else events, skipped)
            if place:
                return place
    return None


def _is_group(value: Any, events: list[str]) -> bool:
    handlers = value.get("hooks") if isinstance(value, dict) else None
    if not ((isinstance(handlers, list) and handlers) or (isinstance(handlers, dict) and "type" in handlers)):
        return False
    return "matcher" in value or not any(name in events for name in value)


def _may_guard(items: list[Any], events: list[str]) -> bool:
    return any(isinstance(item, dict) or _find(item, ("hooks",), _DEEPEST, events, frozenset()) for item in items)
