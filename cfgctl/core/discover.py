"""Finding the programs' files among given paths."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from cfgctl.core import links
from cfgctl.core.env import Env, ancestors, inside
from cfgctl.core.program import Program
from cfgctl.model import Refused

VENDORED = frozenset((
    ".git", ".hg", "node_modules", "bower_components", "vendor", "third_party", ".venv", "venv", "site-packages",
    ".tox", "__pycache__",
))  # fmt: skip


@dataclass
class Found:
    files: dict[Program, dict[str, list[tuple[str, str]]]] = field(default_factory=dict)  # kind → (layer, path)
    distinct: set[str] = field(default_factory=set)  # a file reached by two paths is here once
    unchecked: dict[str, str] = field(default_factory=dict)  # what may hold files and was not read, and why
    excluded: int = 0


def find(
    env: Env,
    programs: list[Program],
    paths: list[str],
    layer: str | None,
    chosen: bool,
    excludes: Callable[[str], bool],
) -> Found:
    """With `chosen`, the user named the one program, so a file that lies elsewhere is its configuration."""
    search = _Search(env, programs, layer, excludes)
    for given in dict.fromkeys(map(env.absolute, paths)):
        if not os.path.lexists(given):
            raise Refused(f"no such file or folder: {given}")
        if search.take(given, given, is_linked=True):
            continue
        if os.path.isdir(given):
            search.walk(given)
        elif not os.path.exists(given):
            raise Refused(f"{given} is a link to {os.readlink(given)}, which does not exist")
        elif chosen:
            search.add(programs[0], "config", layer or "user", given, env.real(given))
        else:
            raise Refused(f"cannot tell whose file this is: {given}", "Say so with --program and --layer.")
    found = search.found
    found.unchecked = {path: why for path, why in found.unchecked.items() if not excludes(path)}
    for program, kinds in found.files.items():
        program.check_layer(layer)
        found.files[program] = {kind: list(dict.fromkeys(files)) for kind, files in kinds.items()}
    return found


def could_matter(env: Env, programs: list[Program], path: str) -> bool:
    """Whether a path is, or could hold, a file of one of the programs."""
    return any(program.part("places").classify(env, path) or program.would_read_in(env, path) for program in programs)


def groups(program: Program, files: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    """The sets of files that the program would merge."""
    together = getattr(program.part("places"), "groups", None)
    return list(together(files)) if together else [[file] for file in files]


class _Search:
    def __init__(self, env: Env, programs: list[Program], layer: str | None, excludes: Callable[[str], bool]) -> None:
        self.found = Found()
        self._unread: dict[str, str] = {}
        self._env = env.but(unread=self._unread)
        self._programs = programs
        self._classifiers = [(program, program.part("places").classify) for program in programs]
        self._layer = layer
        self._excludes = excludes
        self._followed: set[object] = set()

    def add(self, program: Program, kind: str, layer: str, path: str, real: str) -> None:
        self.found.files.setdefault(program, {}).setdefault(kind, []).append((layer, path))
        self.found.distinct.add(real)

    def take(self, path: str, top: str, is_linked: bool) -> bool:
        """False if the path is no program's."""
        for program, classify in self._classifiers:
            if place := classify(self._env, path):
                if self._excludes(path):
                    self.found.excluded += 1
                elif not is_linked or self._is_readable(path, top, self._layer or place[1]):
                    self.add(
                        program, place[0], self._layer or place[1], path, self._env.real(path) if is_linked else path
                    )
                return True
        return False

    def walk(self, top: str) -> None:
        if self._holds(top) and not self._is_readable(top, top, self._layer or "project"):
            return
        waiting = [(top, False)]
        while waiting:
            (folder, is_linked), inner = waiting.pop(), []
            for entry in self._env.entries(folder):
                if entry.is_dir(follow_symlinks=False):
                    is_skipped = entry.name in VENDORED and (entry.name == ".git" or not self._holds(entry.path))
                    inner += [] if is_skipped else [(entry.path, is_linked)]
                    if entry.name.endswith((".json", ".toml")):
                        self.take(entry.path, top, is_linked)  # a folder in a file's place
                elif not self.take(entry.path, top, is_linked or entry.is_symlink()) and entry.is_symlink():
                    inner += [(entry.path, True)] if self._follows(entry.path, top) else []
            if folder in self._unread:
                self.found.unchecked[folder] = self._unread[folder]
            waiting += reversed(inner)

    def _holds(self, folder: str) -> tuple[str, ...]:
        return tuple(name for program in self._programs for name in program.would_read_in(self._env, folder))

    def _follows(self, link: str, top: str) -> bool:
        """Only links that a program would follow, and each target once for each kind of file that it may hold."""
        kinds, real = self._holds(link), self._env.real(link)
        if not kinds or os.path.isfile(link) or not self._is_readable(link, top, self._layer or "project"):
            return False
        is_new = (real, kinds) not in self._followed and not inside(self._env.real(os.path.dirname(link)), real)
        self._followed.add((real, kinds))
        return is_new

    def _is_readable(self, path: str, top: str, layer: str) -> bool:
        if not self._env.exists(path) and os.path.islink(path):
            self.found.unchecked[path] = self._unread[path]
            return False
        project = next(folder for folder in ancestors(os.path.dirname(path)) if not self._holds(folder))
        if layer in links.PROJECT_LAYERS and (target := links.target_outside(self._env, path, project, top)):
            self.found.unchecked[path] = f"it leads outside the repository, to {target}"
            return False
        return True
