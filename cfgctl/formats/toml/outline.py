"""Positions in a TOML text. The scan stops as soon as it has the answer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cfgctl.formats.outline import Brackets, Member, Outline
from cfgctl.model import Key, keys

ONE_LINE_STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'"""
_MULTI_LINE_STRING = r'"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"{3,5}|' + r"'''[\s\S]*?'{3,5}"
STRING = f"{_MULTI_LINE_STRING}|{ONE_LINE_STRING}"

_NAME = re.compile(rf"[ \t]*((?:[ \t]*(?:[\w.-]|{ONE_LINE_STRING}))+)[ \t]*(?:=[ \t]*|\]\]?)")
# Brackets, a comment, a string, or any other value; a date may hold one space.
_TOKEN = re.compile(rf"[\[\]{{}}]|#.*|{STRING}|[\w+.:-]+(?: \d\d:[\w+.:-]+)?")


@dataclass(eq=False, repr=False)
class Section:
    """A header and the pairs under it. The pairs above the first header have the key ()."""

    key: Key
    start: int
    name_start: int
    name_end: int
    end: int
    pairs: list[Member] = field(default_factory=list)


def comments(text: str) -> list[str]:
    return [token.rstrip() for token in _TOKEN.findall(text) if token[0] == "#"] if "#" in text else []


def comment_starts(text: str) -> set[int]:
    return {token.start() for token in _TOKEN.finditer(text) if text[token.start()] == "#"}


def last_value(text: str) -> int:
    """Where the last value starts, in a text that is cut off after it."""
    start = 0
    openings: list[int] = []
    for token in _TOKEN.finditer(text):
        start = openings.pop() if token[0] in ("]", "}") else token.start()
        if token[0] in ("[", "{"):
            openings.append(start)
    return start


def unclosed_quote(text: str) -> int | None:
    """Where the first string without an end starts, in a text that is sound up to there."""
    tokens = re.finditer(rf"""#.*|{_MULTI_LINE_STRING}|("{{3}}|'{{3}})|{ONE_LINE_STRING}|(["'])""", text)
    return next((token.start() for token in tokens if token.lastindex), None)


class TomlOutline(Outline):
    _GAP = re.compile(r"[\s\ufeff,]*(?:#.*[\s,]*)*")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.sections: dict[Key, Section] = {(): Section((), 0, 0, 0, 0)}
        self.pairs: dict[Key, Member] = {}
        self._first: dict[Key, int] = {}
        self._unread = self._scan()

    def finish(self) -> TomlOutline:
        for _ in self._unread:
            pass
        return self

    def outermost(self, key: Key) -> Member | None:
        for length in range(1, len(key) + 1):
            while key[:length] not in self._first:
                if next(self._unread, None) is None:
                    return None
            if key[:length] in self.pairs:
                return self.pairs[key[:length]]
        return None

    def offset(self, key: Key) -> int:
        if self.outermost(key):
            return super().offset(key)
        while key and key not in self._first:
            key = key[:-1]
        return self._first.get(key, 0)

    def read_brackets(self, key: Key, opening: int) -> Brackets:
        members: list[Member] = []
        start = self._skip(opening + 1)
        while self.text[start] not in "}]":
            if self.text[opening] == "{":
                members.append(self._pair(key, start))
            else:
                members.append(Member((*key, len(members)), start, start, start, self._value_end(start)))
            start = self._skip(members[-1].end)
        return Brackets(key, opening, start, members)

    def _scan(self) -> Iterator[Key]:
        section = self.sections[()]
        last_item: dict[Key, int] = {}
        start = self._skip(0)
        while start < len(self.text):
            if self.text[start] == "[":
                section = self._header(start, last_item)
                self.sections[section.key] = section
                key, end = section.key, section.end
            else:
                pair = self._pair(section.key, start)
                section.pairs.append(pair)
                self.pairs[pair.key] = pair
                key, end = pair.key, pair.end
            for length in range(len(key), 0, -1):
                if self._first.setdefault(key[:length], start) != start:
                    break
            yield key
            start = self._skip(end)

    def _header(self, start: int, last_item: dict[Key, int]) -> Section:
        is_list = self.text.startswith("[[", start)
        name = self._name(start + 1 + is_list)
        key: Key = ()
        for part in keys.parse(name[1]):
            key = (*key, last_item[key], part) if key in last_item else (*key, part)
        if is_list:
            last_item[key] = last_item.get(key, -1) + 1
            key = (*key, last_item[key])
        return Section(key, start, name.start(1), name.end(1), name.end())

    def _pair(self, table: Key, start: int) -> Member:
        name = self._name(start)
        return Member(table + keys.parse(name[1]), start, name.end(1), name.end(), self._value_end(name.end()))

    def _name(self, offset: int) -> re.Match[str]:
        found = _NAME.match(self.text, offset)
        assert found, "the text has been parsed"
        return found

    def _value_end(self, start: int) -> int:
        depth = 0
        for token in _TOKEN.finditer(self.text, start):
            first = self.text[token.start()]
            depth += (first in "[{") - (first in "]}")
            if not depth:
                return token.end()
        return len(self.text)
