"""What cfgctl has to say about a place in a file."""

from typing import NamedTuple

from cfgctl.formats import Document
from cfgctl.model import Code, Key, Scope, Severity, Tier


class Origin(NamedTuple):
    """A key as written in a document, a position in a file, or a flag or variable (`source`)."""

    layer: Scope
    document: Document | None = None
    key: Key = ()
    source: str | None = None
    path: str | None = None  # of a file that has no document
    at: tuple[int, int] | None = None  # a line and column, where the key does not give them

    @property
    def file(self) -> str | None:
        return self.document.path if self.document else self.path

    @property
    def position(self) -> tuple[int, int] | None:
        return self.at or (self.document.locate(self.key) if self.document else None)

    @property
    def line(self) -> int | None:
        return position[0] if (position := self.position) else None

    def item(self, position: int) -> "Origin":
        return self._replace(key=(*self.key, position))


class Finding(NamedTuple):
    severity: Severity
    code: Code
    origin: Origin
    message: str
    hint: str | None = None
    cost: str | None = None  # what the program does about the fault
    related: Origin | None = None
    fix: Tier | None = None  # the tier in which migrate proposes a fix
    depends_on_layer: bool = False  # the same file may be sound in another layer

    @property
    def fatal(self) -> bool:
        return self.severity is Severity.FATAL

    @property
    def is_error(self) -> bool:
        return self.severity in (Severity.FATAL, Severity.ERROR)


def warning(code: Code, origin: Origin, message: str, hint: str | None = None, cost: str | None = None) -> Finding:
    return Finding(Severity.WARNING, code, origin, message, hint, cost=cost)


def error(code: Code, origin: Origin, message: str, hint: str | None = None, cost: str | None = None) -> Finding:
    return Finding(Severity.ERROR, code, origin, message, hint, cost=cost)


def unreadable(severity: Severity, layer: Scope, document: Document, cost: str | None = None) -> Finding:
    """The finding for a document that gave no data."""
    problem = document.problem
    assert problem
    origin = Origin(layer, document, at=document.problem_position)
    return Finding(severity, problem.code, origin, problem.message, problem.hint, cost=cost)
