"""The few types that every part of cfgctl shares."""

from __future__ import annotations

from typing import Any

Key = tuple[Any, ...]  # names of tables (str) and positions in lists (int)
Table = dict[str, Any]

# JSON's null is a value, so "no value" needs a marker of its own.
MISSING: Any = object()


class Refused(Exception):
    """cfgctl cannot do what was asked; the message is for the user."""

    def __init__(self, message: str, hint: str | None = None, status: int = 2) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.status = status


class Problem(Exception):
    """Why a file gives no data."""

    def __init__(self, code: str, message: str, offset: int | None = None, hint: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.offset = offset
        self.hint = hint

    def __reduce__(self) -> tuple[Any, ...]:
        return Problem, (self.code, self.message, self.offset, self.hint)
