"""The .cfgctl.toml that a repository commits, so that everyone's validate agrees."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from cfgctl.formats import Dialect
from cfgctl.model import Code, Refused, keys
from cfgctl.system import Env, ancestors, descent, git

NAME = ".cfgctl.toml"


class Policy:
    def __init__(self, env: Env, waivers: Sequence[str] = ()) -> None:
        self.waivers = [_checked(waiver, "--ignore") for waiver in waivers]
        self._excluded: list[str] = []
        paths = (os.path.join(folder, NAME) for folder in descent(git.root(env, env.cwd) or env.cwd, env.cwd)[::-1])
        self._path = next(filter(env.exists, paths), None)
        if not self._path:
            return
        document = env.document(self._path, Dialect("toml"))
        if document.problem:
            raise Refused(f"{self._path}:{document.problem_position[0]}: {document.problem.message}")
        for name, value in document.data.items():
            place = f"{self._path}:{document.locate((name,))[0]}"
            is_strings = isinstance(value, list) and all(type(item) is str for item in value)
            if name not in ("ignore", "exclude") or not is_strings:
                raise Refused(f"{place}: this file takes ignore and exclude, each a list of strings")
            if name == "ignore":
                self.waivers += [_checked(waiver, place) for waiver in value]
            else:
                self._excluded = [pattern.strip("/") for pattern in value]

    def waives(self, code: Code, written: str) -> bool:
        """A waiver is CODE, or CODE:KEY for that key and all below it."""
        for word, _, key in (waiver.partition(":") for waiver in self.waivers):
            wanted = key if not key or "[" in key else keys.dotted(keys.parse(key))
            if word == code.value and (not key or f"{written}.".startswith((wanted + ".", wanted + "["))):
                return True
        return False

    def excludes(self, path: str) -> bool:
        if not self._path or not self._excluded:
            return False
        root = os.path.dirname(self._path)
        steps = [os.path.relpath(step, root).replace(os.sep, "/") for step in ancestors(path) if len(step) > len(root)]
        return any(fnmatchcase(step, pattern) for step in steps for pattern in self._excluded)


def _checked(waiver: str, place: str) -> str:
    code = waiver.partition(":")[0]
    if code not in map(str, Code):
        raise Refused(f"{place}: {code} is not the code of a finding", f"The codes are {', '.join(map(str, Code))}.")
    return waiver
