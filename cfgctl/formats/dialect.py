"""A file format as one program reads it: bytes to text to data."""

import codecs
from typing import Any, Literal, NamedTuple, Protocol

from cfgctl.formats.json import reader as json
from cfgctl.formats.outline import Outline
from cfgctl.model import Code, Problem, Table

DEEPEST = 100
_UTF16_MARK = codecs.BOM_UTF16_LE


class Reader(Protocol):
    def parse(self, text: str, forgiving: bool) -> tuple[Table, bool]: ...
    def outline(self, text: str) -> Outline: ...


class Dialect(NamedTuple):
    syntax: Literal["toml", "json"]
    mark: bool = True  # whether a byte order mark is allowed
    forgiving: bool = False  # Node's way of reading: UTF-16 by its mark, bad bytes replaced, blank as {}, 1.0 as 1
    deepest: int = DEEPEST

    @property
    def reader(self) -> Reader:
        if self.syntax == "json":
            return json
        from cfgctl.formats.toml import reader

        return reader

    @property
    def table(self) -> str:
        return "a table" if self.syntax == "toml" else "an object"

    def encoding(self, raw: bytes) -> str:
        return "utf-16-le" if self.forgiving and raw.startswith(_UTF16_MARK) else "utf-8"

    def decode(self, raw: bytes) -> str:
        return raw.decode(self.encoding(raw), "replace" if self.forgiving else "strict")

    def parse(self, text: str) -> tuple[Table, bool]:
        """The data, and whether some object repeats a name."""
        if text.startswith("\ufeff") and not self.mark:
            raise Problem(Code.SYNTAX, "the file starts with a byte order mark", 0, "Save it as UTF-8 without BOM.")
        try:
            data, repeats = self.reader.parse(text, self.forgiving)
        except RecursionError:
            raise _too_deep() from None
        if text.count("[") + text.count("{") + text.count(".") >= self.deepest:
            depth = _depth(data)
            if depth > DEEPEST:
                raise _too_deep()
            if depth > self.deepest:
                raise Problem(Code.SYNTAX, f"values are nested more than {self.deepest - 1} deep")
        return data, repeats


def _too_deep() -> Problem:
    return Problem(Code.OVER_LIMIT, f"values are nested more than {DEEPEST} deep, which is cfgctl's limit")


def _depth(data: Table) -> int:
    depth = 0
    level: list[Any] = [data]
    while level and depth <= DEEPEST:
        depth += 1
        members = (parent.values() if type(parent) is dict else parent for parent in level)
        level = [value for values in members for value in values if type(value) is dict or type(value) is list]
    return depth
