"""From edits to verified new contents. Nothing is written here."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from cfgctl.core.document import Document
from cfgctl.core.env import Env
from cfgctl.formats import editor
from cfgctl.formats.edits import Edit, Remarks
from cfgctl.model import Refused

_PERSONAL_LAYERS = ("user", "profile", "local")


class Change:
    """None stands for no file. A new file of a personal layer is made private."""

    def __init__(self, path: str, before: bytes | None, after: bytes | None, layer: str = "user") -> None:
        self.path = path
        self.before = before
        self.after = after
        self.layer = layer
        self.private = layer in _PERSONAL_LAYERS
        self.tighten = False  # make even an existing file private


def edited(
    document: Document, edits: Sequence[Edit], layer: str, start: str = "", remarks: Remarks | None = None
) -> Change:
    """`start` is the text that a new file begins with."""
    if document.problem:
        line = document.position(document.problem.offset or 0)[0]
        hint = " ".join(filter(None, (document.problem.hint, "Nothing was changed.")))
        raise Refused(f"{document.path}:{line}: {document.problem.message}", hint)
    old = document.text if document.exists else start
    try:
        text = editor.edit(document.dialect, old, document.data, edits, remarks)[0]
    except Refused as refusal:
        raise Refused(f"{document.path}: {refusal.message}", refusal.hint) from None
    return rewritten(document, text, layer) if text != old else Change(document.path, document.raw, document.raw, layer)


def rewritten(document: Document, text: str, layer: str) -> Change:
    encoding = document.dialect.encoding(document.raw or b"")
    try:
        if document.text.encode(encoding) == (document.raw or b""):
            return Change(document.path, document.raw, text.encode(encoding), layer)
    except UnicodeEncodeError:
        raise Refused("the new value is not valid Unicode text") from None
    raise Refused(f"{document.path} holds bytes that are not UTF-8, which an edit would lose", "Save it as UTF-8.")


def preview(env: Env, changes: Iterable[Change]) -> Env:
    """The world as it would be after the changes."""
    planned = {
        path: change.after
        for change in changes
        if change.after is not None
        for path in (change.path, env.real(change.path))
    }
    return env.but(overlay={**env.overlay, **planned})


def is_read_only(env: Env, path: str) -> bool:
    """By its mode too, since root may write anything."""
    status = env.status(path)
    return bool(status and (not status.st_mode & 0o222 or not os.access(path, os.W_OK)))
