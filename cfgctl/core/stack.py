"""A program's layers, and the only merge. Values that lose stay visible as entries."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from cfgctl import keys
from cfgctl.core.catalog import Spec
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.layers import Layer, numbered
from cfgctl.model import MISSING, Key, Table

if TYPE_CHECKING:
    from cfgctl.core.program import Program

Offer = tuple[Layer, Any]
# How two like values meet: "replace", "append" (lists join), "sorted" (and are sorted), or None (tables merge).
Merging = Callable[[Spec | None, Layer, Layer], str | None]


def as_catalogued(spec: Spec | None, lower: Layer, upper: Layer) -> str | None:
    return spec.get("merge") if spec else None


class Entry:
    """One layer's say on one key. `state` is effective, shadowed, ignored or forbidden."""

    __slots__ = ("hint", "key", "layer", "origin", "reason", "state", "value")

    def __init__(
        self,
        key: Key,
        value: Any,
        layer: Layer,
        origin: Origin,
        state: str,
        reason: str | None,
        hint: str | None = None,
    ) -> None:
        self.key = key
        self.value = value
        self.layer = layer
        self.origin = origin
        self.state = state
        self.reason = reason
        self.hint = hint


class Stack:
    def __init__(self, program: Program, env: Env, merging: Merging = as_catalogued) -> None:
        self.program = program
        self.env = env
        self.spec = program.catalog.spec()
        self.layers: list[Layer] = []  # lowest first
        self.findings: list[Finding] = []  # met while loading
        self.notes: dict[Key, str] = {}  # what a value alone does not tell; () is about the whole
        self.dormant: dict[
            Key, str
        ] = {}  # tables whose values are read, and yet count for nothing here, with the reason
        self.facts: Table = {}  # what the program's other parts need to know
        self.merging = merging

    @property
    def loads(self) -> bool:
        return not any(finding.fatal for finding in self.findings)

    @property
    def waits_for_trust(self) -> bool:
        """Whether trusting the project would bring more settings into force."""
        is_skipped = any(layer.state == "disabled" for layer in self.named("project"))
        return is_skipped or any(gone.code == "untrusted-project" for layer in self.layers for gone in layer.withdrawn)

    def named(self, *names: str) -> list[Layer]:
        return [layer for layer in self.layers if layer.name in names]

    def offers(self, key: Key) -> list[Offer]:
        """The layers whose values at a key survive the merge, lowest first."""
        spec: Spec | None = self.spec
        offers: list[Offer] = [
            (layer, layer.data) for layer in self.layers if (key[0] in layer.data if key else layer.data)
        ]
        for name in key:
            if not offers:
                break
            spec = spec.child(name) if spec else None
            offers = self._survivors(spec, offers, name)
        return offers

    def _survivors(self, spec: Spec | None, tables: list[Offer], name: str) -> list[Offer]:
        offers = [(layer, held[name]) for layer, held in tables if isinstance(held, dict) and name in held]
        cut = len(offers) - 1
        while cut > 0 and self._joins(spec, offers[cut - 1], offers[cut]):
            cut -= 1
        return offers[cut:] if cut > 0 else offers

    def _joins(self, spec: Spec | None, lower: Offer, upper: Offer) -> bool:
        if isinstance(lower[1], dict) and isinstance(upper[1], dict):
            return self.merging(spec, lower[0], upper[0]) != "replace"
        if isinstance(lower[1], list) and isinstance(upper[1], list):
            return self.merging(spec, lower[0], upper[0]) in ("append", "sorted")
        return False

    def _merge(self, spec: Spec | None, offers: list[Offer]) -> Any:
        if len(offers) == 1:
            return offers[0][1]
        if isinstance(offers[0][1], list):
            items = _joined(offers)
            return sorted(items) if self.merging(spec, offers[-2][0], offers[-1][0]) == "sorted" else items
        merged = {}
        for name in dict.fromkeys(name for _, table in offers for name in table):
            child = spec.child(name) if spec else None
            merged[name] = self._merge(child, self._survivors(child, offers, name))
        return merged

    def value(self, key: Key, otherwise: Any = MISSING) -> Any:
        offers = self.offers(key)
        return self._merge(self.spec.find(key), offers) if offers else otherwise

    def typed(self, key: Key, kind: type) -> Any:
        value = self.value(key)
        return value if isinstance(value, kind) else kind()

    def winner(self, key: Key) -> Layer | None:
        """The highest layer that adds something to a value."""
        offers = self.offers(key)
        adding = [layer for layer, value in offers if value not in ([], {})] or [layer for layer, _ in offers]
        return adding[-1] if adding else None

    def origin(self, key: Key) -> Origin | None:
        layer = self.winner(key)
        return layer.origin(key) if layer else None

    def blame(self, key: Key) -> Origin:
        """Where to report a fault in a merged value: a file if one has a part in it."""
        for length in range(len(key), 0, -1):
            layers = [layer for layer, _ in self.offers(key[:length]) if layer.name != "default"]
            if layers:
                return ([layer for layer in layers if layer.document] or layers)[-1].origin(key)
        return Origin("default")

    def items(self, key: Key) -> Iterator[tuple[Layer, Key, Any]]:
        """Each item of a list, with the layer and key that gave it."""
        for layer, value in self.offers(key):
            if isinstance(value, list):
                yield from ((layer, (*key, position), item) for position, item in numbered(value))

    def withdraw(self, key: Key, state: str, reason: str, *, code: str | None = None, shown: Key = ()) -> None:
        for layer in self.layers:
            layer.withdraw(key, state, reason, code=code if layer.name != "default" else None, shown=shown)

    def fill_defaults(self) -> None:
        """Lay the catalog's defaults under the layers. A member of a named or optional table needs that table."""
        defaults, members = Layer("default"), dict[Key, Layer]()
        for pattern, value in self.program.catalog.defaults:
            end = len(pattern) - pattern[::-1].index("*") if "*" in pattern else 0
            top = self.spec.child(pattern[0])
            end = end or int(bool(top and top.get("optional")))
            (members.setdefault(pattern[:end], Layer("default")) if end else defaults).put(pattern[end:], value)
        for pattern, shared in sorted(members.items(), key=lambda item: len(item[0])):
            for table, held in keys.expand(pattern[1:], self.value(pattern[:1]), pattern[:1]):
                if isinstance(held, dict):
                    defaults.put(table, shared.data)
        self.layers.insert(0, defaults)

    def entries(self, key: Key = (), defaults: bool = True) -> list[Entry]:
        """What every layer says at or below a key, the highest layer first."""
        entries: list[Entry] = []
        has_default: set[Key] = set()
        for layer in reversed(self.layers):
            is_default = layer.name == "default"
            if is_default and not defaults:
                continue
            for entry in (*self._merged_entries(layer, key), *_withdrawn_entries(layer, key)):
                if not is_default or entry.key not in has_default:
                    entries.append(entry)
                if is_default:
                    has_default.add(entry.key)
        return entries

    def _merged_entries(self, layer: Layer, key: Key) -> Iterator[Entry]:
        for leaf, value in keys.leaves(layer.get(key), key):
            offers = self.offers(leaf)
            if value == {} and any(held for _, held in offers if isinstance(held, dict)):
                continue
            if any(offered is layer for offered, _ in offers):
                yield Entry(leaf, value, layer, layer.origin(leaf), "effective", layer.reason)
            else:
                above = next(filter(None, (self.winner(leaf[:length]) for length in range(len(leaf), 0, -1))), None)
                reason = f"outranked by {above.source or f'the {above.name} layer'}" if above else None
                yield Entry(leaf, value, layer, layer.origin(leaf), "shadowed", reason)


def _withdrawn_entries(layer: Layer, key: Key) -> Iterator[Entry]:
    for gone in layer.withdrawn:
        if keys.within(gone.key, key):
            found = keys.leaves(gone.value, gone.key)
        elif keys.within(key, gone.key):
            found = keys.leaves(keys.dig(gone.value, key[len(gone.key) :]), key)
        else:
            continue
        for leaf, value in found:
            written = gone.origin.key + leaf[len(gone.key) :] if gone.key else layer.written(leaf)
            origin = Origin(layer.name, layer.document, written, source=layer.source)
            yield Entry(leaf, value, layer, origin, gone.state, gone.reason, gone.hint)


def _joined(offers: list[Offer]) -> list[Any]:
    """Joined lists lose repeated scalars, but keep equal tables."""
    kept: dict[object, Any] = {}
    for _, items in offers:
        for item in items:
            kept.setdefault(object() if isinstance(item, dict | list) else (type(item), item), item)
    return list(kept.values())
