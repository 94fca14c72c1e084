"""A private, bounded record of cfgctl's writes, one JSON file each, so that they can be undone."""

import json
import os
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, TypedDict

from platformdirs import user_state_dir

from cfgctl.edit import plan, write
from cfgctl.edit.plan import UNCHANGED, Change
from cfgctl.model import Refused
from cfgctl.system import MIB, ancestors, inside
from cfgctl.system.env import NO_HOME, Env

MOST_WRITES, MOST_BYTES = 50, 64 * MIB

_DONE, _PENDING = ".json", ".pending"


class _File(TypedDict):
    path: str
    before: bytes | None  # stored in base64; None stands for no file
    after: bytes | None


class _Record(TypedDict):
    version: Literal[1]
    command: str
    files: list[_File]
    folders: list[str]  # those that the write made


class Undo(NamedTuple):
    command: str
    changes: list[Change]  # those that take the write back
    untouched: list[str]  # files that are as they were before it already


class History:
    """A record is called NUMBER.pending while its files are swapped, and NUMBER.json once they all are."""

    def __init__(self, env: Env) -> None:
        self.env = env
        self.folder = os.path.join(_state_folder(env), "history")

    @contextmanager
    def locked(self, tell: Callable[[str], None] | None) -> Iterator[None]:
        """With `tell`, a write that was cut off is taken back first."""
        if inside(self.folder, NO_HOME):
            raise Refused("there is no home folder to keep the history in", "Set HOME. Nothing was changed.")
        with write.locked(self.folder):
            for path in self._records()[-1:] if tell else ():
                if tell and path.endswith(_PENDING) and (command := self._settle(path)):
                    tell(f"`cfgctl {command}` was cut off, and has been taken back")
            yield

    def commit(self, changes: list[Change], command: str, tell: Callable[[str], None]) -> None:
        by_file: dict[str, Change] = {}
        for change in (change for change in changes if change.after != change.before):
            plan.require_writable(self.env, change)
            if by_file.setdefault(self.env.real(change.path), change).after != change.after:
                raise Refused(f"{change.path} is reached by two paths that need different edits", UNCHANGED)
        if not by_file:
            return
        changes, records = list(by_file.values()), self._records()
        number = int(os.path.basename(records[-1]).partition(".")[0]) + 1 if records else 1
        path = os.path.join(self.folder, f"{number:010}{_PENDING}")
        files = [_File(path=real, before=change.before, after=change.after) for real, change in by_file.items()]
        record = _Record(version=1, command=command, files=files, folders=write.missing_folders(self.env, changes))
        content = json.dumps(record, default=lambda raw: b64encode(raw).decode())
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

    def _plan(self, path: str) -> tuple[_Record, Undo]:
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

    def _take_back(self, path: str, record: _Record, changes: list[Change]) -> None:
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


def _state_folder(env: Env) -> str:
    """platformdirs knows only this process's variables, and a caller of the API may give others."""
    is_own = all(env.variables.get(name) == os.environ.get(name) for name in ("HOME", "XDG_STATE_HOME"))
    if is_own and env.home != NO_HOME:
        return user_state_dir("cfgctl", appauthor=False)
    return os.path.join(env.variables.get("XDG_STATE_HOME") or os.path.join(env.home, ".local", "state"), "cfgctl")


def _renamed(path: str, ending: str) -> str:
    new = os.path.splitext(path)[0] + ending
    os.replace(path, new)
    return new


def _read(path: str) -> _Record:
    import msgspec

    try:
        with open(path, "rb") as stored:
            return msgspec.convert(json.load(stored), _Record)
    except (OSError, ValueError, msgspec.ValidationError):
        hint = "`cfgctl undo --forget` drops it."
        raise Refused(f"{path} is damaged, or is not a history record of format version 1", hint) from None
