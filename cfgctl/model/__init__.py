"""The few types that every part of cfgctl shares."""

from typing import Any, NamedTuple

from cfgctl.model.codes import Code as Code
from cfgctl.model.enums import LayerState as LayerState
from cfgctl.model.enums import Scope as Scope
from cfgctl.model.enums import Severity as Severity
from cfgctl.model.enums import State as State
from cfgctl.model.enums import Tier as Tier
from cfgctl.model.enums import Verdict as Verdict

Key = tuple[str | int, ...]  # names of tables and positions in lists
Table = dict[str, Any]  # what a user's file holds, whose shape only the catalog knows

# JSON's null is a value, so "no value" needs a marker of its own.
MISSING: Any = object()


class PlacedFile(NamedTuple):
    layer: Scope
    path: str


class Refused(Exception):
    """cfgctl cannot do what was asked. `status` is 1 for a negative answer, and 2 for a failure."""

    def __init__(self, message: str, hint: str | None = None, status: int = 2) -> None:
        super().__init__(message)
        self.message, self.hint, self.status = message, hint, status


class Problem(Exception):
    """Why a file gives no data. Its place is an offset into the text, or a line where the reader knows no more."""

    def __init__(self, code: Code, message: str, offset: int = 0, hint: str | None = None, *, line: int = 1) -> None:
        super().__init__(message)
        self.code, self.message, self.offset, self.hint, self.line = code, message, offset, hint, line


def scope(layer: Scope | str | None) -> Scope | None:
    if layer not in (None, *Scope, *map(str, Scope)):
        raise Refused(f"the layers are {', '.join(map(str, Scope))}")
    return Scope(layer) if layer else None
