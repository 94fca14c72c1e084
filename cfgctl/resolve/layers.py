"""One source of settings, and what the program makes of it before merging."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, NamedTuple

from cfgctl.catalog import Fault, ShapeCheck, legacy
from cfgctl.formats import Document
from cfgctl.model import MISSING, Code, Key, LayerState, Scope, Severity, State, Table, keys
from cfgctl.resolve.findings import Finding, Origin


class Kept(list[Any]):
    """A list that lost items. Keys go on naming the rest by their positions in the file."""

    positions: list[int]


def numbered(items: list[Any]) -> Iterable[tuple[int, Any]]:
    return zip(items.positions, items, strict=True) if isinstance(items, Kept) else enumerate(items)


class Withdrawn(NamedTuple):
    """A value that takes no part in the merge."""

    key: Key
    value: Any
    origin: Origin
    state: State
    reason: str
    hint: str | None
    code: Code | None  # set where validate should report it


class Layer:
    """One file, flag or variable. Only a Draft, which exists while a program is resolved, can be changed."""

    def __init__(
        self,
        name: Scope,
        document: Document | None = None,
        data: Table | None = None,
        *,
        source: str | None = None,
        reason: str | None = None,
    ) -> None:
        self.name, self.document, self.source, self.reason = name, document, source, reason
        self.data: Table = (document.data if document else {}) if data is None else data
        self.state = LayerState.ABSENT if document and not document.exists else LayerState.ACTIVE
        self.report: ShapeCheck | None = None  # None for a layer that the program does not read
        self.written_as: dict[Key, Key] = {}
        self.withdrawn: list[Withdrawn] = []
        self.remedy: str | None = None  # a command that would bring a disabled layer into force
        self._copies: dict[int, Any] = {}

    @property
    def path(self) -> str | None:
        return self.document.path if self.document else None

    @property
    def exists(self) -> bool:
        return bool(self.document and self.document.exists)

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

    def finding(self, fault: Fault, severity: Severity = Severity.FATAL) -> Finding:
        return Finding(severity, fault.code, self.origin(fault.key), fault.message)

    def old_forms(self) -> list[legacy.OldForm]:
        is_settings = (report := self.report) and report.spec is report.spec.catalog.spec()
        return legacy.in_settings(self.document.data, report) if is_settings and self.document and report else []


class Withdrawing(ABC):
    """Three ways to take a value out of the merge and remember why. With a code, validate reports it."""

    @abstractmethod
    def withdraw(
        self, key: Key, state: State, reason: str, hint: str | None, code: Code | None, shown: Key
    ) -> None: ...

    def ignore(self, key: Key, why: str, hint: str | None = None, code: Code | None = None, shown: Key = ()) -> None:
        """`shown` is the key to list the value under, such as the current name of an old key."""
        self.withdraw(key, State.IGNORED, why, hint, code, shown)

    def shadow(self, key: Key, why: str, shown: Key = ()) -> None:
        self.withdraw(key, State.SHADOWED, why, None, None, shown)

    def forbid(self, key: Key, why: str, code: Code | None = Code.FORBIDDEN_VALUE) -> None:
        self.withdraw(key, State.FORBIDDEN, why, None, code, ())


class Draft(Layer, Withdrawing):
    """Documents are shared, so `data` is copied as it is changed."""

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

    def withdraw(self, key: Key, state: State, reason: str, hint: str | None, code: Code | None, shown: Key) -> None:
        if (value := self.take(key)) is not MISSING:
            code = None if self.name is Scope.DEFAULT else code
            self.withdrawn.append(Withdrawn(shown or key, value, self.origin(key), state, reason, hint, code))

    def switch_off(self, state: LayerState, reason: str, hint: str | None = None) -> None:
        self.state, self.reason = state, reason
        self.ignore((), reason, hint)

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
