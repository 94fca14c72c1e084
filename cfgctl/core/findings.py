"""What cfgctl has to say about a place in a file."""

from __future__ import annotations

from cfgctl.core.document import Document
from cfgctl.model import Key


class Origin:
    """A key as written in a file, a line of a file, or a flag or variable (`source`). Lines are found on demand."""

    __slots__ = ("_file", "_position", "document", "key", "layer", "source")

    def __init__(
        self,
        layer: str,
        document: Document | None = None,
        key: Key = (),
        *,
        source: str | None = None,
        file: str | None = None,
        position: tuple[int, int] | None = None,
    ) -> None:
        self.layer = layer
        self.document = document
        self.key = key
        self.source = source
        self._file = file
        self._position = position

    @property
    def file(self) -> str | None:
        return self.document.path if self.document else self._file

    def pin(self) -> None:
        """Find the position now, while the document's outline is at hand."""
        if self._position is None and self.document:
            self._position = self.document.locate(self.key)

    @property
    def position(self) -> tuple[int, int] | None:
        self.pin()
        return self._position

    @property
    def line(self) -> int | None:
        return self.position[0] if self.position else None


class Finding:
    """`fatal` means that the program does not start; `cost` says what it does about the fault."""

    __slots__ = ("code", "cost", "fatal", "fix", "hint", "message", "origin", "program", "related", "severity")

    def __init__(
        self,
        severity: str,
        code: str,
        origin: Origin,
        message: str,
        hint: str | None = None,
        *,
        cost: str | None = None,
        related: Origin | None = None,
        fix: str | None = None,
    ) -> None:
        self.fatal = severity == "fatal"
        self.severity = "error" if self.fatal else severity
        self.code = code
        self.origin = origin
        self.message = message
        self.hint = hint
        self.cost = cost
        self.related = related
        self.fix = None if fix == "manual" else fix  # the tier of migrate that proposes a fix
        self.program = ""


def unreadable(severity: str, layer: str, document: Document, cost: str | None = None) -> Finding:
    """The finding for a document that gave no data."""
    problem = document.problem
    assert problem
    origin = Origin(layer, document, position=document.position(problem.offset or 0))
    return Finding(severity, problem.code, origin, problem.message, problem.hint, cost=cost)
