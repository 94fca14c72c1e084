"""The few members that cfgctl needs from ~/.claude.json, which can be huge and holds sign-in state."""

import json
from collections.abc import Mapping

from cfgctl.model import Code, Problem, Scope, Severity, Table, keys
from cfgctl.programs.claude import places
from cfgctl.resolve import Finding, Origin
from cfgctl.system import MIB, Env

_LIMIT = 512 * MIB
_WORTH_A_FASTER_PARSER = MIB
_NEEDED = ("env", "mcpServers")


class StateFile:
    """No document is kept, so no excerpt of the file can reach any output."""

    def __init__(self, env: Env) -> None:
        self.path = "" if env.isolated else places.state_file(env)
        self.top: Table = {}
        self.project: Table = {}
        self.projects: Mapping[str, object] = {}  # by folder; an entry may still be JSON text
        self.fault: Finding | None = None
        try:
            if self.path:
                self.top, self.projects = env.once(
                    (StateFile, self.path), lambda: _members(env.read(self.path, _LIMIT))
                )
            entry = self.projects.get(places.project_root(env)) if self.projects else None
            self.project = keys.typed(json.loads(entry) if isinstance(entry, bytes) else entry, (), dict)
        except Problem as problem:
            self._broken(problem.code, problem.message, None)
        except json.JSONDecodeError as error:
            self._broken(Code.SYNTAX, "the file is not valid JSON", (error.lineno, error.colno))
        except (ValueError, RecursionError):
            self._broken(Code.SYNTAX, "the file is not valid JSON", None)

    def _broken(self, code: Code, message: str, position: tuple[int, int] | None) -> None:
        hint = "Restore it from a backup in ~/.claude/backups, or remove it and sign in again."
        origin = Origin(Scope.USER, path=self.path, at=position)
        severity = Severity.WARNING if code == Code.UNREADABLE_FILE else Severity.FATAL
        self.fault = Finding(severity, code, origin, message, hint)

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
