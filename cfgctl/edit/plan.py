"""From edits to verified new contents. Nothing is written here."""

import os
import re
import stat
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cfgctl.formats import Document, editor
from cfgctl.formats.edits import Edit, Remarks
from cfgctl.model import Refused, Scope, keys
from cfgctl.system import inside, links
from cfgctl.system.env import NO_HOME, Env
from cfgctl.system.filesystems import Overlay

UNCHANGED = "Nothing was changed."


@dataclass(eq=False, repr=False)
class Change:
    """None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None
    layer: Scope = Scope.USER
    document: Document | None = None  # the new contents, if they have been parsed
    tighten: bool = False  # make even an existing file private


def edited(
    document: Document, edits: Sequence[Edit], layer: Scope, start: str = "", remarks: Remarks | None = None
) -> Change:
    """`start` is the text that a new file begins with."""
    if document.problem:
        hint = " ".join(filter(None, (document.problem.hint, UNCHANGED)))
        raise Refused(f"{document.path}:{document.problem_position[0]}: {document.problem.message}", hint)
    old = document.text if document.exists else start
    try:
        text, data = editor.edit(document.dialect, old, document.data, edits, remarks)
    except Refused as refusal:
        raise Refused(f"{document.path}: {refusal.message}", refusal.hint) from None
    if text == old:
        return Change(document.path, document.raw, document.raw, layer)
    change = rewritten(document, text, layer)
    if document.repeats_names:
        _keep_repeats(document, Document(document.path, document.dialect, change.after), edits)
    else:
        change.document = Document(document.path, document.dialect, change.after, data=data)
    return change


def _keep_repeats(old: Document, new: Document, edits: Sequence[Edit]) -> None:
    """Removing a block would bring an earlier one of its name into force, so the editor removes both. Refuse that."""
    left = Counter(last.key for _, last in new.outline.repeated())
    for earlier, last in old.outline.repeated():
        left[last.key] -= 1
        is_meant = any(keys.within(last.key, edit.key) or edit.was == last.key for edit in edits)
        if left[last.key] < 0 and not is_meant and int not in map(type, last.key):
            place = f"{old.path}:{old.position(earlier.start)[0]}"
            message = f"{place}: {keys.dotted(last.key)} is written twice, and this edit would delete the earlier one"
            raise Refused(message, "Merge the duplicates first. Nothing was changed.")


def rewritten(document: Document, text: str, layer: Scope) -> Change:
    encoding = document.dialect.encoding(document.raw or b"")
    try:
        if document.text.encode(encoding) == (document.raw or b""):
            return Change(document.path, document.raw, text.encode(encoding), layer)
    except UnicodeEncodeError:
        raise Refused("the new value is not valid Unicode text") from None
    raise Refused(f"{document.path} holds bytes that are not UTF-8, which an edit would lose", "Save it as UTF-8.")


def preview(env: Env, changes: Sequence[Change]) -> Env:
    """The world as it would be after the changes."""
    for document in filter(None, (change.document for change in changes)):
        env.remember(document)
    return replace(env, files=Overlay(env.files, {change.path: change.after for change in changes}))


def require_writable(env: Env, change: Change) -> None:
    require_proper_target(env, change.path, change.layer)
    status = env.files.status(change.path)
    # By its mode too, since root may write anything.
    if status and (not status.mode & 0o222 or not os.access(change.path, os.W_OK)):
        raise Refused(f"{change.path} is read-only", UNCHANGED)


def require_proper_target(env: Env, path: str, layer: Scope) -> None:
    """Only a regular file is replaced, and a project's link is followed only inside its repository."""
    target, folder = env.real(path), os.path.dirname(path)
    if "\0" in path or re.search("[\ud800-\udc7f\udd00-\udfff]", path):
        raise Refused(f"no file can be called {path}", UNCHANGED)
    if inside(path, NO_HOME):
        raise Refused("there is no home folder", "Set HOME. Nothing was changed.")
    status = env.files.status(target)
    if status and not stat.S_ISREG(status.mode):
        what = path if target == path else f"{path} leads to {target}, which"
        raise Refused(f"{what} is not a regular file", UNCHANGED)
    project = os.path.dirname(folder) if os.path.basename(folder).startswith(".") else folder
    if layer in links.PROJECT_LAYERS and links.target_outside(env, path, project):
        hint = "If you mean to change that file, name it with --file and --layer user. Nothing was changed."
        raise Refused(f"{path} leads outside the repository, to {target}", hint)
