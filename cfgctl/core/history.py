"""A private, bounded record of cfgctl's writes, one JSON file each, so that they can be undone."""

from __future__ import annotations

import binascii
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from platformdirs import user_state_dir

from cfgctl.core import plan, write
from cfgctl.core.env import MIB, NO_HOME, Env, ancestors
from cfgctl.core.plan import Change
from cfgctl.model import Refused, Table

VERSION = 1
MOST_WRITES, MOST_BYTES = 50, 64 * MIB

_DONE, _PENDING = ".json", ".pending"
_CONTENT = {"type": ["string", "null"]}
_FILE = {
    "type": "object",
    "required": ["path", "before", "after"],
    "properties": {"path": {"type": "string"}, "before": _CONTENT, "after": _CONTENT},
}
_RECORD = {
    "type": "object",
    "required": ["version", "command", "files", "folders"],
    "properties": {
        "version": {"const": VERSION},
        "command": {"type": "string"},
        "files": {"type": "array", "items": _FILE},
        "folders": {"type": "array", "items": {"type": "string"}},
    },
}


class Undo(NamedTuple):
    command: str
    changes: list[Change]  # those that take the write back
    untouched: list[str]  # files that are as they were before it already


class History:
    """A record is called NUMBER.pending while its files are swapped, and NUMBER.json once they all are."""

    def __init__(self, env: Env) -> None:
        self.env = env
        try:
            self.folder = os.path.join(user_state_dir("cfgctl", appauthor=False), "history")
        except RuntimeError:  # there is no home folder, which matters only to a write
            self.folder = ""

    @contextmanager
    def locked(self, tell: Callable[[str], None] | None) -> Iterator[None]:
        """With `tell`, a write that was cut off is taken back first."""
        if not os.path.isabs(self.folder) or (self.env.home == NO_HOME and "XDG_STATE_HOME" not in self.env.variables):
            raise Refused("there is no home folder to keep the history in", "Set HOME. Nothing was changed.")
        with write.locked(self.folder):
            for path in self._records()[-1:] if tell else ():
                if tell and path.endswith(_PENDING) and (command := self._settle(path)):
                    tell(f"`cfgctl {command}` was cut off, and has been taken back")
            self.env.forget()  # whatever was read before the lock may be stale
            yield

    def commit(self, changes: list[Change], command: str, tell: Callable[[str], None]) -> None:
        by_file: dict[str, Change] = {}
        for change in (change for change in changes if change.after != change.before):
            plan.require_writable(self.env, change)
            if by_file.setdefault(self.env.real(change.path), change).after != change.after:
                raise Refused(
                    f"{change.path} is reached by two paths that need different edits", "Nothing was changed."
                )
        if not by_file:
            return
        changes, records = list(by_file.values()), self._records()
        number = int(os.path.basename(records[-1]).partition(".")[0]) + 1 if records else 1
        path = os.path.join(self.folder, f"{number:010}{_PENDING}")
        files = [
            {"path": real, "before": _encode(change.before), "after": _encode(change.after)}
            for real, change in by_file.items()
        ]
        folders = write.missing_folders(self.env, changes)
        content = json.dumps({"version": VERSION, "command": command, "files": files, "folders": folders})
        write.replace_all(self.env, [Change(path, None, content.encode())])
        try:
            remarks = write.replace_all(self.env, changes)
        except BaseException:
            self._settle(path)
            raise
        self._trim([*records, _renamed(path, _DONE)])
        for remark in remarks:
            tell(remark)

    def last(self) -> Undo:
        return self._plan(self._newest())[1]

    def undo(self) -> Undo:
        path = self._newest()
        record, undo = self._plan(path)
        for change in undo.changes:
            plan.require_writable(self.env, change)
        self._take_back(_renamed(path, _PENDING), record, undo.changes)
        return undo

    def forget(self) -> None:
        os.remove(self._newest())

    def _plan(self, path: str) -> tuple[Table, Undo]:
        record = _read(path)
        undo, hint = Undo(record["command"], [], []), "Nothing was changed. `cfgctl undo --forget` drops this write."
        for name, file in {file["path"]: file for file in reversed(record["files"])}.items():
            now = write.current(self.env, name)
            # The folder that the write found; if that is gone too, the file has moved with it.
            base = next(folder for folder in ancestors(os.path.dirname(name)) if folder not in record["folders"])
            is_gone = now is None and (file["before"] is not None or not self.env.is_folder(base))
            if is_gone or os.path.islink(name):
                raise Refused(f"{name} has been moved or removed since `cfgctl {record['command']}`", hint)
            if now == file["before"]:
                undo.untouched.append(name)
            elif now == file["after"]:
                undo.changes.append(Change(name, now, file["before"]))
            else:
                raise Refused(f"{name} has been edited since `cfgctl {record['command']}`", hint)
        return record, undo

    def _settle(self, path: str) -> str | None:
        """Make a pending write whole or take it back. Returns its command if files were restored."""
        try:
            record = _read(path)
            swapped = [file for file in record["files"] if write.current(self.env, file["path"]) == file["after"]]
            if len(swapped) < len(record["files"]):
                changes = self._plan(path)[1].changes if swapped else []
                self._take_back(path, record, changes)
                return record["command"] if changes else None
        except Refused:
            pass  # Its files have been edited since, so it stays in the history for the user to decide.
        _renamed(path, _DONE)
        return None

    def _take_back(self, path: str, record: Table, changes: list[Change]) -> None:
        if changes:
            write.replace_all(self.env, changes)
        for file in record["files"]:
            write.remove_leftovers(file["path"])
        write.remove_if_empty(record["folders"])
        os.remove(path)

    def _newest(self) -> str:
        if records := self._records():
            return records[-1]
        raise Refused("there is nothing to undo", status=1)

    def _records(self) -> list[str]:
        names = (name for name in self.env.names(self.folder) if name.endswith((_DONE, _PENDING)))
        return [os.path.join(self.folder, name) for name in names if name.partition(".")[0].isdecimal()]

    def _trim(self, records: list[str]) -> None:
        size = 0
        for age, path in enumerate(reversed(records)):
            size += os.path.getsize(path)
            if age and (age >= MOST_WRITES or size > MOST_BYTES):
                os.remove(path)


def _renamed(path: str, ending: str) -> str:
    new = os.path.splitext(path)[0] + ending
    os.replace(path, new)
    return new


def _encode(content: bytes | None) -> str | None:
    return None if content is None else binascii.b2a_base64(content, newline=False).decode()


def _read(path: str) -> Table:
    import jsonschema

    try:
        with open(path, "rb") as stored:
            record: Table = json.load(stored)
        jsonschema.Draft202012Validator(_RECORD).validate(record)
        for file in record["files"]:
            for side in ("before", "after"):
                file[side] = None if file[side] is None else binascii.a2b_base64(file[side], strict_mode=True)
    except (OSError, ValueError, jsonschema.ValidationError):
        hint = "`cfgctl undo --forget` drops it."
        raise Refused(f"{path} is damaged, or is not a history record of format version {VERSION}", hint) from None
    return record
