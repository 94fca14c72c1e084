"""The JSON that scripts rely on: the members of a result, under the same names."""

import json
import sys
from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import Any

from cfgctl.formats.toml.spelling import inline
from cfgctl.model import Table, keys
from cfgctl.render.page import emit, printable
from cfgctl.results.reading import LayerUse

_FLATTENED = ("place", "change", "finding")  # their members stand beside those of the record that holds them
_ONLY_IF_SET = ("source", "written_as", "lines", "excerpt")
_FOR_TEXT = ("title", "is_alarm", "first_file", "fix")


def document(result: Any) -> Table:
    members: Table = {}
    for name, value in (vars(result) if is_dataclass(result) else result._asdict()).items():
        if name in _FLATTENED:
            members |= document(value)
        elif name not in _FOR_TEXT and not (value is None and name in _ONLY_IF_SET and type(result) is not LayerUse):
            members[name] = _plain(value)
    return members


def _plain(held: object) -> object:
    if hasattr(held, "_asdict") or is_dataclass(held):
        return document(held)
    if isinstance(held, dict):
        return {name: _plain(value) for name, value in held.items()}
    return list(map(_plain, held)) if isinstance(held, list) else held


def several(results: Sequence[object], **shared: object) -> Table:
    """Where more than one program answers, each has a document of its own."""
    documents: list[Table] = [document(result) | shared for result in results]
    if len(documents) == 1:
        return documents[0]
    together: Table = {"program": None, "programs": documents, "loads": all(each["loads"] for each in documents)}
    if "files" in documents[0]:
        together["files"] = [row for each in documents for row in each["files"]]
    return together | shared


def show(members: Table, is_receipt: bool = False) -> None:
    emit(json.dumps(members, default=str, indent=2 if sys.stdout.isatty() else None) + "\n", is_receipt)


def bare(value: object, as_toml: bool) -> None:
    """A string as it is, a table in the program's own syntax, anything else as JSON."""
    if isinstance(value, dict) and as_toml:
        text = "\n".join(f"{keys.dotted(key)} = {inline(held)}" for key, held in keys.leaves(value))
    else:
        indent = 2 if isinstance(value, dict) else None
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)
    emit(("\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text) + "\n")
