"""A private, bounded record of cfgctl's writes, one JSON file each, so that they can be undone."""

from __future__ import annotations

import binascii
import json
import os
from contextlib import AbstractContextManager, suppress

from platformdirs import user_state_dir

from cfgctl.core import write
from cfgctl.core.env import MIB, Env
from cfgctl.core.plan import Change
from cfgctl.model import Refused, Table

VERSION = 1
MOST_WRITES, MOST_BYTES = 50, 64 * MIB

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


class History:
    def __init__(self, env: Env) -> None:
        self.env = env
        self.folder = os.path.join(user_state_dir("cfgctl", appauthor=False), "history")

    def locked(self) -> AbstractContextManager[None]:
        return write.locked(self.folder)

    def commit(self, changes: list[Change], command: str) -> None:
        """The record is stored before any file is swapped, so even a write that is cut off can be undone."""
        changes = [change for change in changes if change.after != change.before]
        if not changes:
            return
        records = self._records()
        number = int(os.path.basename(records[-1]).removesuffix(".json")) + 1 if records else 1
        path = os.path.join(self.folder, f"{number:010}.json")

        def record(folders: list[str]) -> None:
            files = [
                {"path": self.env.real(change.path), "before": _encode(change.before), "after": _encode(change.after)}
                for change in changes
            ]
            content = json.dumps({"version": VERSION, "command": command, "files": files, "folders": folders})
            write.replace_all(self.env, [Change(path, None, content.encode())])

        try:
            write.replace_all(self.env, changes, record)
        except Refused:
            if all(write.current(self.env, change.path) != change.after for change in changes):
                with suppress(OSError):
                    os.remove(path)
            raise
        self._trim([*records, path])

    def last(self) -> tuple[Table, list[Change]]:
        """The last write, and the changes that take it back."""
        records = self._records()
        if not records:
            raise Refused("there is nothing to undo", status=1)
        record, changes = _read(records[-1]), []
        for file in reversed(record["files"]):
            now = write.current(self.env, file["path"])
            if now == file["before"]:
                continue
            if now != file["after"]:
                hint = "Nothing was changed. `cfgctl undo --forget` drops this write from the history."
                raise Refused(f"{file['path']} has been edited since `cfgctl {record['command']}`", hint)
            changes.append(Change(file["path"], now, file["before"]))
        return record, changes

    def undo(self) -> tuple[Table, list[Change]]:
        record, changes = self.last()
        if changes:
            write.replace_all(self.env, changes)
        write.remove_if_empty(record["folders"])
        self.forget()
        return record, changes

    def forget(self) -> None:
        records = self._records()
        if not records:
            raise Refused("there is nothing to undo", status=1)
        os.remove(records[-1])

    def _records(self) -> list[str]:
        names = [name for name in self.env.names(self.folder) if name.endswith(".json") and name[:-5].isdecimal()]
        return [os.path.join(self.folder, name) for name in names]

    def _trim(self, records: list[str]) -> None:
        size = 0
        for age, path in enumerate(reversed(records)):
            size += os.path.getsize(path)
            if age and (age >= MOST_WRITES or size > MOST_BYTES):
                os.remove(path)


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
