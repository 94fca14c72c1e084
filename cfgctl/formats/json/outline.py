"""Positions in a JSON text."""

import json
import re
from collections.abc import Iterator

from cfgctl.formats.outline import Brackets, Member, Outline
from cfgctl.model import Key

_decode = json.JSONDecoder().raw_decode


class JsonOutline(Outline):
    _GAP = re.compile(r"[\s\ufeff,:]*")

    def outermost(self, key: Key) -> Member:
        start = self._skip(0)
        return Member((), start, start, start, len(self.text))

    def read_brackets(self, key: Key, opening: int) -> Brackets:
        text, named = self.text, self.text[opening] == "{"
        members: list[Member] = []
        start = self._skip(opening + 1)
        while text[start] not in "}]":
            name, name_end = _decode(text, start) if named else (len(members), start)
            value = self._skip(name_end)
            end = _decode(text, value)[1]
            members.append(Member((*key, name), start, name_end, value, end))
            start = self._skip(end)
        return Brackets(key, opening, start, members)

    def repeated(self, parent: Member | None = None) -> Iterator[tuple[Member, Member]]:
        inside = self.brackets(parent or self.outermost(()))
        for namesakes in inside.under.values() if inside else ():
            yield from ((earlier, namesakes[-1]) for earlier in namesakes[:-1])
            yield from self.repeated(namesakes[-1])
