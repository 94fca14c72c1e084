"""Where each key and value stands in a text that is known to parse."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cfgctl.model import Key


class Member(NamedTuple):
    """A `name = value` pair, or a list item, whose name is its position. The numbers are offsets."""

    key: Key  # from the top of the document
    start: int
    name_end: int
    value: int
    end: int


class Brackets:
    """A table or list written between brackets."""

    __slots__ = ("close", "key", "members", "open", "under")

    def __init__(self, key: Key, opening: int, close: int, members: list[Member]) -> None:
        self.key, self.open, self.close, self.members = key, opening, close, members
        self.under: dict[Key, list[Member]] = {}
        for member in members:
            for length in range(len(key) + 1, len(member.key) + 1):
                self.under.setdefault(member.key[:length], []).append(member)


class Outline:
    """What both formats share: the descent through brackets, each read when first needed."""

    _GAP: re.Pattern[str]  # what may stand between members

    def __init__(self, text: str) -> None:
        self.text = text
        self._read: dict[int, Brackets] = {}

    def _skip(self, offset: int) -> int:
        return gap.end() if (gap := self._GAP.match(self.text, offset)) else offset

    def read_brackets(self, key: Key, opening: int) -> Brackets:
        raise NotImplementedError

    def outermost(self, key: Key) -> Member | None:
        """The member outside all brackets whose value is, or holds, this key."""
        raise NotImplementedError

    def repeated(self) -> Iterator[tuple[Member, Member]]:
        """Each member that a later one of the same name replaces, with that one. TOML allows none."""
        return iter(())

    def brackets(self, member: Member) -> Brackets | None:
        if self.text[member.value : member.value + 1] not in ("{", "["):
            return None
        if member.value not in self._read:
            self._read[member.value] = self.read_brackets(member.key, member.value)
        return self._read[member.value]

    def trail(self, key: Key) -> list[Member]:
        """The members on the way to a key, as far as they exist. Of repeated names the last counts."""
        trail = []
        member = self.outermost(key)
        while member:
            trail.append(member)
            inside = self.brackets(member) if len(member.key) < len(key) else None
            member = None
            for length in range(len(trail[-1].key) + 1, len(key) + 1):
                found = inside.under.get(key[:length]) if inside else None
                if found and len(found[-1].key) == length:
                    member = found[-1]
                    break
        return trail

    def member(self, key: Key) -> Member | None:
        trail = self.trail(key)
        return trail[-1] if trail and len(trail[-1].key) == len(key) else None

    def offset(self, key: Key) -> int:
        """Where a key is written, or else the nearest table above it."""
        trail = self.trail(key)
        if not trail:
            return 0
        inside = self.brackets(trail[-1]) if len(trail[-1].key) < len(key) else None
        for length in range(len(key), len(trail[-1].key), -1):
            if inside and key[:length] in inside.under:
                return inside.under[key[:length]][0].start
        return trail[-1].start
