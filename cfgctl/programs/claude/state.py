"""The few members that cfgctl needs from ~/.claude.json, which can be huge and holds sign-in state."""

from __future__ import annotations

import json
from collections.abc import Mapping

from cfgctl import keys
from cfgctl.core.env import MIB, Env
from cfgctl.core.findings import Finding, Origin
from cfgctl.model import Problem, Table
from cfgctl.programs.claude import places

_LIMIT = 512 * MIB
_WORTH_A_FASTER_PARSER = MIB
_NEEDED = ("env", "mcpServers")


class State:
    """No document is kept, so no excerpt of the file can reach any output."""

    def __init__(self, env: Env) -> None:
        self.path = "" if env.isolated else places.state_file(env)
        self.top: Table = {}
        self.project: Table = {}
        self.projects: Mapping[str, object] = {}  # by folder; an entry may still be JSON text
        self.fault: Finding | None = None
        try:
            if self.path:
                self.top, self.projects = env.once((State, self.path), lambda: _members(env.read(self.path, _LIMIT)))
            entry = self.projects.get(places.project_root(env)) if self.projects else None
            self.project = keys.typed(json.loads(entry) if isinstance(entry, bytes) else entry, (), dict)
        except Problem as problem:
            self._broken(problem.code, problem.message, None)
        except json.JSONDecodeError as error:
            self._broken("syntax", "the file is not valid JSON", (error.lineno, error.colno))
        except (ValueError, RecursionError):
            self._broken("syntax", "the file is not valid JSON", None)

    def _broken(self, code: str, message: str, position: tuple[int, int] | None) -> None:
        hint = "Restore it from a backup in ~/.claude/backups, or remove it and sign in again."
        origin = Origin("user", file=self.path, position=position)
        self.fault = Finding("warning" if code == "unreadable-file" else "fatal", code, origin, message, hint)

    @property
    def trusted(self) -> bool:
        return self.project.get("hasTrustDialogAccepted") is True


def _members(raw: bytes | None) -> tuple[Table, Table]:
    data = _skim(raw) if raw and len(raw) > _WORTH_A_FASTER_PARSER else None
    if data is None:
        data = json.loads((raw or b"").decode("utf-8-sig", "replace").rstrip() or "{}")  # unlike settings, never UTF-16
    return {name: keys.typed(data, (name,), dict) for name in _NEEDED}, keys.typed(data, ("projects",), dict)


def _skim(raw: bytes) -> Table | None:
    """Builds only the needed members. None for a file that takes the full reading, to place its error."""
    import msgspec

    split = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
    try:
        top = split(raw)
        projects = {folder: bytes(entry) for folder, entry in split(top.get("projects", b"{}")).items()}
        return {name: msgspec.json.decode(top[name]) for name in _NEEDED if name in top} | {"projects": projects}
    except msgspec.MsgspecError:
        return None
