"""Random values for any key in Codex's catalogs, and their spelling in TOML."""

import json
from random import Random
from typing import Any

from cfgctl.catalog.catalog import Spec
from cfgctl.model import Key, keys

PATHS = ("rel", "./a/../b", "../up", "~/in home", "$ROOT/abs", "$ROOT/abs/../x/", "~name", "$VAR/x", "é")
WRONG = ("word", "", 7, -1, 0, 1.5, True, [[1.5]], {}, {"zz": 1}, 2**31, 2**32, 2**63 - 1)
_NAMES = ("a", "a", "b", "C.d")
_BINDINGS = ("ctrl-x", "Shift-Enter", "f5", "alt-pgup", "ctrl-x ctrl-s", "?", "leader x", "ctrl+x")


def valid(random: Random, spec: Spec | None, key: Key) -> Any:
    """A value of the catalog's type. Codex may still refuse it for what it means."""
    if not spec or not spec.row.type:
        return random.choice(("word", 1, {"x": True}))
    kind = random.choice(spec.row.type)
    if kind == "object":
        return _table(random, spec, key)
    if kind == "array":
        return [valid(random, spec.child(0), (*key, 0)) for _ in range(random.choice((0, 1, 1, 2)))]
    if kind == "string":
        return _string(random, spec, key)
    if kind == "boolean":
        return random.random() < 0.5
    if kind == "number":
        return random.choice((0.5, 1, 30, 2.5))
    least, most = 1 if spec.row.minimum is None else spec.row.minimum, spec.row.maximum
    large = (least + 20_000, 500) if most is None else (min(least + 20_000, most), most)
    return random.choice((least, least + 1, *large))


def setting(random: Random, root: Spec, pattern: str, value: Any = None) -> dict[str, Any]:
    """A document that sets one row of the catalog, with whatever the tables around it require."""
    parts = [part for name in keys.parse(pattern.replace("[]", ".[]")) for part in ([0] if name == "[]" else [name])]
    return _around(random, root, (), tuple(parts), value)


def _around(random: Random, spec: Spec | None, key: Key, rest: Key, value: Any) -> Any:
    if not rest or not spec:
        return valid(random, spec, key) if value is None else value
    name = _name(random, key) if rest[0] == "*" else rest[0]
    inner = _around(random, spec.child(name), (*key, name), rest[1:], value)
    return [inner] if name == 0 else _completed(random, spec, key, {name: inner})


def _table(random: Random, spec: Spec, key: Key) -> dict[str, Any]:
    names = [*spec.names, *([_name(random, key)] if spec.child("*") else [])]
    count = 1 if spec.row.one_member else random.choice((0, 1, 1, 2))
    chosen = random.sample(names, min(count, len(names)))
    return _completed(random, spec, key, {name: valid(random, spec.child(name), (*key, name)) for name in chosen})


def _completed(random: Random, spec: Spec, key: Key, table: dict[str, Any]) -> dict[str, Any]:
    def add(names: list[str]) -> None:
        table.update({name: valid(random, spec.child(name), (*key, name)) for name in names if name not in table})

    add(spec.row.required)
    add(spec.row.variant_required.get(str(table.get(spec.row.variant_key)), []))
    if spec.pattern == "mcp_servers.*" and spec.section == "config" and "command" not in table:
        add(["url" if any(word in name for name in table for word in ("url", "http", "auth", "bearer")) else "command"])
    if spec.pattern == "model_providers.*":
        add(["name"])
    return table


def _name(random: Random, key: Key) -> str:
    if key[-1] == "presets":
        return random.choice("12")
    if key[-1] == "domains":
        return random.choice(("a.invalid", "A.invalid", "b.invalid."))
    if key[-1] in ("filesystem", "unix_sockets", "workspace_roots"):
        return random.choice(("$ROOT/abs", "$ROOT/abs", "~/x", ":workspace_roots", "rel"))
    return random.choice(_NAMES)


def _string(random: Random, spec: Spec, key: Key) -> str:
    name = next(part for part in reversed(key) if isinstance(part, str))
    if spec.row.enum:
        return random.choice([*spec.row.enum, *spec.row.value_aliases])
    if spec.row.path:
        return random.choice(PATHS)
    if "keymap" in key:
        return random.choice(_BINDINGS)
    if name == "url" and key[0] == "mcp_servers":
        return f"{random.choice('ab')}.invalid/v1"  # with a scheme, Codex waits five seconds for the server
    if any(word in name for word in ("url", "endpoint", "issuer")):
        return f"https://{random.choice('ab')}.invalid/v1"
    if "command" in name.lower() or "helper" in name or name == "notify":
        return f"no-such-program-{random.randint(1, 2)}"
    return random.choice(("one", "two", "three"))


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{keys.quote(name)} = {inline(member)}" for name, member in value.items()) + "}"
    return f"[{', '.join(map(inline, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def document(table: dict[str, Any]) -> str:
    return "".join(f"{keys.dotted(key)} = {inline(value)}\n" for key, value in keys.leaves(table))
