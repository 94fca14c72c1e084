"""A program's layers, and the only merge. Values that lose stay visible as entries."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from cfgctl.catalog import Spec
from cfgctl.catalog.keywords import Merge
from cfgctl.model import MISSING, Code, Key, LayerState, Scope, State, keys
from cfgctl.resolve.findings import Finding, Origin
from cfgctl.resolve.layers import Layer, numbered
from cfgctl.system import Env

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    from cfgctl.resolve.program import Program

    Facts = TypeVar("Facts", covariant=True, default=object)
    L = TypeVar("L", bound=Layer, covariant=True, default=Layer)
else:
    Facts, L = typing.TypeVar("Facts"), typing.TypeVar("L")  # defaults for type variables came with Python 3.13

# How two like values meet: "replace", "append" (lists join), "sorted" (and are sorted), or None (tables merge).
Merging = Callable[[Spec | None, Layer, Layer], Merge | None]


def as_catalogued(spec: Spec | None, lower: Layer, upper: Layer) -> Merge | None:
    return spec.row.merge if spec else None


class Entry(NamedTuple):
    """One layer's say on one key."""

    key: Key
    value: Any
    layer: Layer
    origin: Origin
    state: State
    reason: str | None
    hint: str | None = None


class Stack(Generic[Facts, L]):
    """The questions that can be asked of layers, both while they are built and afterwards."""

    program: Program
    env: Env
    spec: Spec
    facts: Facts  # what the program's other parts need to know
    merging: Merging
    layers: Sequence[L]  # lowest first
    findings: Sequence[Finding]  # met while resolving

    @property
    def loads(self) -> bool:
        return not any(finding.fatal for finding in self.findings)

    @property
    def waits_for_trust(self) -> bool:
        """Whether trusting the project would bring more settings into force."""
        is_skipped = any(layer.state == LayerState.DISABLED for layer in self.named(Scope.PROJECT))
        withdrawn = (gone for layer in self.layers for gone in layer.withdrawn)
        return is_skipped or any(gone.code == Code.UNTRUSTED_PROJECT for gone in withdrawn)

    def named(self, *names: Scope) -> list[L]:
        return [layer for layer in self.layers if layer.name in names]

    def offers(self, key: Key) -> list[tuple[L, Any]]:
        """The layers whose values at a key survive the merge, lowest first."""
        spec: Spec | None = self.spec
        holders = (layer for layer in self.layers if (key[0] in layer.data if key else layer.data))
        offers: list[tuple[L, Any]] = [(layer, layer.data) for layer in holders]
        for name in key:
            if not offers:
                break
            spec = spec.child(name) if spec else None
            offers = self._survivors(spec, offers, name)
        return offers

    def _survivors(self, spec: Spec | None, tables: list[tuple[L, Any]], name: str | int) -> list[tuple[L, Any]]:
        offers = [(layer, held[name]) for layer, held in tables if isinstance(held, dict) and name in held]
        cut = len(offers) - 1
        while cut > 0 and self._joins(spec, offers[cut - 1], offers[cut]):
            cut -= 1
        return offers[cut:] if cut > 0 else offers

    def _joins(self, spec: Spec | None, lower: tuple[L, Any], upper: tuple[L, Any]) -> bool:
        if isinstance(lower[1], dict) and isinstance(upper[1], dict):
            return self.merging(spec, lower[0], upper[0]) != "replace"
        if isinstance(lower[1], list) and isinstance(upper[1], list):
            return self.merging(spec, lower[0], upper[0]) in ("append", "sorted")
        return False

    def _merge(self, spec: Spec | None, offers: list[tuple[L, Any]]) -> Any:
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
        return keys.typed(self.value(key), (), kind)

    def winner(self, key: Key) -> L | None:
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
            layers = [layer for layer, _ in self.offers(key[:length]) if layer.name != Scope.DEFAULT]
            if layers:
                return ([layer for layer in layers if layer.document] or layers)[-1].origin(key)
        return Origin(Scope.DEFAULT)

    def items(self, key: Key) -> Iterator[tuple[L, Key, Any]]:
        """Each item of a list, with the layer and key that gave it."""
        for layer, value in self.offers(key):
            if isinstance(value, list):
                yield from ((layer, (*key, position), item) for position, item in numbered(value))

    def entries(self, key: Key = (), defaults: bool = True) -> list[Entry]:
        """What every layer says at or below a key, the highest layer first."""
        entries: list[Entry] = []
        has_default: set[Key] = set()
        for layer in reversed(self.layers):
            is_default = layer.name == Scope.DEFAULT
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
                yield Entry(leaf, value, layer, layer.origin(leaf), State.EFFECTIVE, layer.reason)
            else:
                above = next(filter(None, (self.winner(leaf[:length]) for length in range(len(leaf), 0, -1))), None)
                reason = f"outranked by {above.source or f'the {above.name} layer'}" if above else None
                yield Entry(leaf, value, layer, layer.origin(leaf), State.SHADOWED, reason)


@dataclass(frozen=True, eq=False, repr=False)
class Resolution(Stack[Facts, Layer]):
    """What a program makes of its files in one launch."""

    program: Program
    env: Env
    spec: Spec
    facts: Facts
    merging: Merging
    layers: tuple[Layer, ...]
    findings: tuple[Finding, ...]
    notes: Mapping[Key, str]  # what a value alone does not tell; () is about the whole launch
    dormant: Mapping[Key, str]  # tables whose values are read and yet count for nothing here, with the reason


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


def _joined(offers: Sequence[tuple[Layer, Any]]) -> list[Any]:
    """Joined lists lose repeated scalars, but keep equal tables."""
    kept: dict[object, Any] = {}
    for _, items in offers:
        for item in items:
            kept.setdefault(object() if isinstance(item, dict | list) else (type(item), item), item)
    return list(kept.values())
