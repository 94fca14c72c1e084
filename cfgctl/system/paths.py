"""Paths as text. Nothing here looks at a disk."""

import os
from collections.abc import Iterator


def ancestors(folder: str) -> Iterator[str]:
    """A folder, then each one above it."""
    while True:
        yield folder
        folder, name = os.path.split(folder)
        if not name:
            return


def descent(root: str, folder: str) -> list[str]:
    """The folders from a root down to one inside it."""
    return [step for step in ancestors(folder) if len(step) >= len(root)][::-1]


def inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
