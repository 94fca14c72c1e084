"""Catalog files: JSON with one row on each line, so that a refresh gives a readable diff."""

import json
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Rows = dict[str, Row]


def read_catalog(path: Path) -> Rows:
    return dict(json.loads(path.read_bytes()))


def write_catalog(path: Path, rows: Rows) -> None:
    lines = ",\n".join(f"{json.dumps(pattern)}: {json.dumps(row)}" for pattern, row in rows.items())
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
    draft.replace(path)
