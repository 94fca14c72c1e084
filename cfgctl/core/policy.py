"""The .cfgctl.toml that a repository commits, so that everyone's validate agrees."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from cfgctl.core import git
from cfgctl.core.codes import CODES
from cfgctl.core.env import Env, ancestors, descent
from cfgctl.formats.dialect import Dialect
from cfgctl.model import Refused

NAME = ".cfgctl.toml"


class Policy:
    def __init__(self, env: Env, waivers: list[str]) -> None:
        self.waivers = [_checked(waiver, "--ignore") for waiver in waivers]
        self._excluded: list[str] = []
        paths = (os.path.join(folder, NAME) for folder in descent(git.root(env, env.cwd) or env.cwd, env.cwd)[::-1])
        self._path = next(filter(env.exists, paths), None)
        if not self._path:
            return
        document = env.document(self._path, Dialect("toml"))
        if document.problem:
            line = document.position(document.problem.offset or 0)[0]
            raise Refused(f"{self._path}:{line}: {document.problem.message}")
        for name, value in document.data.items():
            place = f"{self._path}:{document.locate((name,))[0]}"
            if (
                name not in ("ignore", "exclude")
                or not isinstance(value, list)
                or any(type(item) is not str for item in value)
            ):
                raise Refused(f"{place}: this file takes ignore and exclude, each a list of strings")
            if name == "ignore":
                self.waivers += [_checked(waiver, place) for waiver in value]
            else:
                self._excluded = [pattern.strip("/") for pattern in value]

    def excludes(self, path: str) -> bool:
        if not self._path or not self._excluded:
            return False
        root = os.path.dirname(self._path)
        steps = [os.path.relpath(step, root).replace(os.sep, "/") for step in ancestors(path) if len(step) > len(root)]
        return any(fnmatchcase(step, pattern) for step in steps for pattern in self._excluded)


def _checked(waiver: str, place: str) -> str:
    code = waiver.partition(":")[0]
    if code not in CODES:
        raise Refused(f"{place}: {code} is not the code of a finding", f"The codes are {', '.join(CODES)}.")
    return waiver
