"""Permission profiles: whether the chosen one can be used, and how far it reaches."""

import os
from collections.abc import Iterator
from typing import Any

from cfgctl.catalog import Fault
from cfgctl.model import MISSING, Code, Key, Table, keys
from cfgctl.programs.codex.facts import CodexStack

FULL_ACCESS = "danger-full-access"
BUILT_IN = {":read-only": "read-only", ":workspace": "workspace-write", ":danger-full-access": FULL_ACCESS}

_WHOLE_PLACES = (":root", ":minimal", ":tmpdir", ":slash_tmp")
_DENYING = ("deny", "none")


def defined(stack: CodexStack) -> Table:
    return {**stack.typed(("permissions",), dict), **stack.facts.required_profiles}


def lineage(profiles: Table, name: Any) -> list[str]:
    """A profile and those that it extends. In a circle, the last name is a repeat."""
    names: list[str] = []
    while isinstance(name, str) and len(set(names)) == len(names):
        names.append(name)
        name = keys.dig(profiles, (name, "extends"))
    return names


def _filesystem(profiles: Table, names: list[str]) -> dict[Key, tuple[str, Any]]:
    """Each entry in force, with the profile that gives it."""
    entries: dict[Key, tuple[str, Any]] = {}
    for name in reversed(names):
        for place, access in keys.typed(profiles, (name, "filesystem"), dict).items():
            is_nested = isinstance(access, dict)
            entries = {key: held for key, held in entries.items() if key[0] != place or (is_nested and key[1:])}
            entries |= {key: (name, held) for key, held in keys.leaves(access, (place,)) if held != {}}
    return entries


def as_sandbox(profiles: Table, name: Any) -> str | None:
    """The sandbox mode that a profile amounts to, if it adds no file rules to a built-in one."""
    names = lineage(profiles, name)
    return BUILT_IN.get(names[-1]) if names and not _filesystem(profiles, names) else None


def reach(profiles: Table, name: Any) -> str:
    """The sandbox mode that allowed_sandbox_modes takes a profile for."""
    names = lineage(profiles, name)
    entries = {key: access for key, (_, access) in _filesystem(profiles, names).items() if isinstance(access, str)}
    if entries.get((":root",)) == "write" and set(entries.values()) == {"write"}:
        return FULL_ACCESS
    return "workspace-write" if "write" in entries.values() else BUILT_IN.get(names[-1] if names else "", "read-only")


def faults(stack: CodexStack, merged: Table) -> Iterator[Fault]:
    profiles = defined(stack)
    for name in profiles:
        if name.startswith(":"):
            yield Fault(Code.BAD_VALUE, ("permissions", name), "starts with a colon, which marks built-in profiles")
        if name in stack.facts.required_profiles and keys.dig(merged, ("permissions", name)) is not MISSING:
            yield Fault(Code.CONFLICT, ("permissions", name), "is also defined in requirements.toml")
    if profiles and not {"default_permissions", "sandbox_mode"} & set(merged):
        yield Fault(Code.MISSING_KEY, ("permissions",), "needs default_permissions or sandbox_mode beside it")
    names = lineage(profiles, merged.get("default_permissions"))
    if not names:
        return
    key: Key = ("permissions", names[-2], "extends") if names[1:] else ("default_permissions",)
    if names[-1] in names[:-1]:
        yield Fault(Code.CONFLICT, key, "leads round in a circle")
    elif names[-1] not in profiles and names[-1] not in BUILT_IN:
        yield Fault(Code.UNDEFINED_NAME, key, "names a permission profile that is not defined")
    elif names[1:] and BUILT_IN.get(names[-1]) == FULL_ACCESS:
        yield Fault(Code.BAD_VALUE, key, "cannot be :danger-full-access; extend :read-only or :workspace")
    for entry, (name, access) in _filesystem(profiles, names).items():
        if text := _entry_fault(*map(str, entry[:2]), access=access):
            yield Fault(Code.BAD_VALUE, ("permissions", name, "filesystem", *entry), text)


def _entry_fault(place: str, below: str = ".", *, access: Any) -> str | None:
    if place == "glob_scan_max_depth":
        return "must be at least 1" if access == 0 else None
    if not (place.startswith((":", "~/")) or place == "~" or os.path.isabs(place)):
        return "must be named by an absolute path, ~/PATH, or a special place such as :workspace_roots"
    if below != "." and place in _WHOLE_PLACES:
        return f"is not possible: {place} takes no paths below it"
    parts = below.split("/")
    if below != "." and (parts[0] in ("", ".") or ".." in parts):
        return "must be named by a path inside its folder, without . or .."
    if access not in _DENYING and set((place if below == "." else below).removesuffix("/**")) & set("*?[]"):
        return 'is a pattern, which can only be "deny"; name an exact path or end it with /**'
    return None
