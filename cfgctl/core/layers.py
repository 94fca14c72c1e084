"""One source of settings, and what the program makes of it before merging."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from cfgctl import keys
from cfgctl.core.document import Document
from cfgctl.core.findings import Origin
from cfgctl.model import MISSING, Key, Table

if TYPE_CHECKING:
    from cfgctl.core.shapes import Report


class Kept(list[Any]):
    """A list that lost items. Keys go on naming the rest by their positions in the file."""

    positions: list[int]


def numbered(items: list[Any]) -> Iterable[tuple[int, Any]]:
    return zip(items.positions, items, strict=True) if isinstance(items, Kept) else enumerate(items)


class Withdrawn:
    """A value that takes no part in the merge. `code` is set where validate should report it."""

    __slots__ = ("code", "hint", "key", "origin", "reason", "state", "value")

    def __init__(
        self, key: Key, value: Any, origin: Origin, state: str, reason: str, hint: str | None, code: str | None
    ) -> None:
        self.key = key
        self.value = value
        self.origin = origin
        self.state = state
        self.reason = reason
        self.hint = hint
        self.code = code


class Layer:
    """`state` is active, absent, disabled or broken. `data` is changed by copying, as documents are shared."""

    def __init__(
        self,
        name: str,
        document: Document | None = None,
        data: Table | None = None,
        *,
        source: str | None = None,
        reason: str | None = None,
    ) -> None:
        self.name = name
        self.document = document
        self.source = source
        self.reason = reason
        self.data: Table = (document.data if document else {}) if data is None else data
        self.state = "absent" if document and not document.exists else "active"
        self.report: Report | None = None
        self.written_as: dict[Key, Key] = {}
        self.withdrawn: list[Withdrawn] = []
        self._copies: dict[int, Any] = {}

    @property
    def path(self) -> str | None:
        return self.document.path if self.document else None

    def written(self, key: Key) -> Key:
        """How the file spells a key."""
        for length in range(len(key) if self.written_as else 0, 0, -1):
            if key[:length] in self.written_as:
                return self.written_as[key[:length]] + key[length:]
        return key

    def origin(self, key: Key = ()) -> Origin:
        return Origin(self.name, self.document, self.written(key), source=self.source)

    def get(self, key: Key) -> Any:
        held: Any = self.data
        for part in key:
            held = keys.dig(held, (_index(held, part),))
        return held

    def put(self, key: Key, value: Any, written_as: Key | None = None) -> None:
        parent = self._own(key[:-1])
        parent[_index(parent, key[-1])] = value
        if written_as is not None:
            self.written_as[key] = written_as

    def take(self, key: Key) -> Any:
        value = self.get(key)
        if not key:
            self.data = {}
        elif value is not MISSING:
            parent = self._own(key[:-1])
            index = _index(parent, key[-1])
            del parent[index]
            if isinstance(parent, Kept):
                del parent.positions[index]
        return value

    def rename(self, old: Key, new: Key) -> None:
        if self.get(old) is not MISSING:
            self.put(new, self.take(old), self.written(old))

    def withdraw(
        self, key: Key, state: str, reason: str, hint: str | None = None, code: str | None = None, shown: Key = ()
    ) -> None:
        """Take a value out of the merge, and remember why. `shown` is the key that it is listed under."""
        value = self.take(key)
        if value is not MISSING:
            self.withdrawn.append(Withdrawn(shown or key, value, self.origin(key), state, reason, hint, code))

    def switch_off(self, state: str, reason: str, hint: str | None = None) -> None:
        self.state, self.reason = state, reason
        self.withdraw((), "ignored", reason, hint)

    def _own(self, key: Key) -> Any:
        self.data = held = self._copy(self.data)
        for part in key:
            index = _index(held, part)
            held[index] = self._copy(keys.dig(held, (index,)))
            held = held[index]
        return held

    def _copy(self, held: Any) -> Any:
        if id(held) in self._copies:
            return held
        copy: Any = dict(held) if isinstance(held, dict) else {}
        if isinstance(held, list):
            copy = Kept(held)
            copy.positions = [position for position, _ in numbered(held)]
        self._copies[id(copy)] = copy
        return copy


def _index(held: Any, part: Any) -> Any:
    if not isinstance(held, Kept) or type(part) is not int:
        return part
    index = bisect_left(held.positions, part)
    return index if held.positions[index : index + 1] == [part] else len(held)
