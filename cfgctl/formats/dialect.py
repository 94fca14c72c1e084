"""A file format as one program reads it: bytes to text to data."""

from __future__ import annotations

import codecs
from functools import cached_property
from importlib import import_module
from typing import Any

from cfgctl.model import Problem, Table

DEEPEST = 100
_UTF16_MARK = codecs.BOM_UTF16_LE


class Dialect:
    """`forgiving` is Node's way of reading: UTF-16 by its mark, bad bytes replaced, blank as {}, 1.0 as 1."""

    def __init__(self, syntax: str, *, mark: bool = True, forgiving: bool = False, deepest: int = DEEPEST) -> None:
        self.syntax = syntax
        self.mark = mark
        self.forgiving = forgiving
        self.deepest = deepest

    def __getstate__(self) -> Table:
        """A module cannot be sent to another process."""
        return {name: value for name, value in vars(self).items() if name != "reader"}

    @cached_property
    def reader(self) -> Any:
        return import_module(f"cfgctl.formats.{self.syntax}")

    def encoding(self, raw: bytes) -> str:
        return "utf-16-le" if self.forgiving and raw.startswith(_UTF16_MARK) else "utf-8"

    def decode(self, raw: bytes) -> str:
        return raw.decode(self.encoding(raw), "replace" if self.forgiving else "strict")

    def parse(self, text: str) -> tuple[Table, bool]:
        """The data, and whether some object repeats a name."""
        if text.startswith("\ufeff") and not self.mark:
            raise Problem("syntax", "the file starts with a byte order mark", 0, "Save it as UTF-8 without BOM.")
        try:
            data, repeats = self.reader.parse(text, self.forgiving)
        except RecursionError:
            raise _too_deep() from None
        if text.count("[") + text.count("{") + text.count(".") >= self.deepest:
            depth = _depth(data)
            if depth > DEEPEST:
                raise _too_deep()
            if depth > self.deepest:
                raise Problem("syntax", f"values are nested more than {self.deepest - 1} deep")
        return data, repeats


def _too_deep() -> Problem:
    return Problem("over-limit", f"values are nested more than {DEEPEST} deep, which is cfgctl's limit")


def _depth(data: Table) -> int:
    depth = 0
    level: list[Any] = [data]
    while level and depth <= DEEPEST:
        depth += 1
        level = [
            value
            for parent in level
            for value in (parent.values() if type(parent) is dict else parent)
            if type(value) is dict or type(value) is list
        ]
    return depth
