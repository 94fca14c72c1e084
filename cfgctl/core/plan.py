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
        self.document: Document | None = None  # the new contents, if they have been parsed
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
        text, data = editor.edit(document.dialect, old, document.data, edits, remarks)
    except Refused as refusal:
        raise Refused(f"{document.path}: {refusal.message}", refusal.hint) from None
    if text == old:
        return Change(document.path, document.raw, document.raw, layer)
    change = rewritten(document, text, layer)
    if not document.repeats_names:
        change.document = Document(document.path, document.dialect, change.after, data=data)
    return change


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
    overlay = dict(env.overlay)
    for change in changes:
        if change.after is not None:
            overlay[change.path] = overlay[env.real(change.path)] = change.after
        if change.document:
            env.remember(change.document)
    return env.but(overlay=overlay)


def is_read_only(env: Env, path: str) -> bool:
    """By its mode too, since root may write anything."""
    status = env.status(path)
    return bool(status and (not status.st_mode & 0o222 or not os.access(path, os.W_OK)))
