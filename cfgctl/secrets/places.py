"""What the place of a value says about it: its catalog row, and the names of the tables around it."""

from bisect import bisect_right
from enum import Enum, auto
from itertools import accumulate

from cfgctl.catalog import Spec
from cfgctl.model import Key
from cfgctl.secrets import names, scan
from cfgctl.secrets.names import Says

_PUBLIC_ENDINGS = ("hash", "Id", "_id", "UUID", "UUID[]", "ref", "revision", "sha", "sha256", "Digests.*[]")
_VARIABLE_TABLES = ("env", "environment", "headers", "params", "vars", "variables")


class Place(Enum):
    SECRET = auto()  # the catalog says that the key holds one
    PUBLIC = auto()  # a hash or an id: it looks generated, and is no secret
    POINTER = auto()  # the name of a variable or a file, where people paste the secret itself
    NAMED = auto()  # a variable, a header or an unknown key, whose name the user chose
    TEXT = auto()


def of(key: Key, spec: Spec | None) -> Place:
    mark = spec.row.secret if spec else None
    if mark in ("always", "unless-reference"):
        return Place.SECRET
    if spec and spec.pattern.endswith(_PUBLIC_ENDINGS):
        return Place.PUBLIC
    if mark == "never":
        return Place.POINTER
    is_in_variables = any(name.lower().endswith(_VARIABLE_TABLES) for name in _names(key)[:-1])
    return Place.NAMED if mark or (not spec and (is_in_variables or name(key).isupper())) else Place.TEXT


def label(table: dict[str, object]) -> Says:
    """What the name says in {"name": "SMTP_PASSWORD", "value": …}."""
    return names.says(str(table.get("name", table.get("key", "")))) if "value" in table else Says.NOTHING


def child(spec: Spec | None, part: str | int) -> Spec | None:
    """A value with a schema of its own has fixed members too, though the catalog does not list them."""
    return spec and (spec.child(part) or (spec if spec.row.schema else None))


def name(key: Key) -> str:
    return "".join(_names(key)[-1:])


def says(key: Key, spec: Spec | None) -> Says:
    """The catalog marks its own secrets, so a name counts only where the user chose it."""
    if spec and not spec.pattern.endswith(("*", "*[]")):
        return Says.NOTHING
    *above, own = _names(key) or [""]
    in_secret_table = not spec and above and names.says(above[-1]) is Says.SECRET and not names.is_descriptive(own)
    return Says.SECRET if in_secret_table else names.says(own)


def argument_hits(program: object, arguments: list[str]) -> dict[int, bool]:
    """The positions of the arguments that hold credentials, and whether that is evident. Flags name what follows."""
    words = [program if isinstance(program, str) else "", *arguments]
    line = " ".join(words)
    if not scan.may_hold_any(line):
        return {}
    quoted = ["'" + word.replace("'", '"') + "'" if " " in word else word for word in words]
    ends, found = list(accumulate(len(word) + 1 for word in quoted)), dict[int, bool]()
    for hit in scan.hits(" ".join(quoted)):
        position = bisect_right(ends, hit.start) - 1
        found[position] = found.get(position, False) or hit.is_evident
    found.pop(-1, None)
    return found


def _names(key: Key) -> list[str]:
    return [part for part in key if isinstance(part, str)]
