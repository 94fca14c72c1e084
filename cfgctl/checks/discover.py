"""Finding the programs' files among given paths."""

import os
from collections.abc import Callable, Iterable
from typing import Self

from cfgctl.model import PlacedFile, Refused, Scope
from cfgctl.resolve import Program
from cfgctl.resolve.assets import AssetKind, as_personal, classify, could_lie_in
from cfgctl.system import Env, ancestors, inside, links

VENDORED = frozenset((
    ".git", ".hg", "node_modules", "bower_components", "vendor", "third_party", ".venv", "venv", "site-packages",
    ".tox", "__pycache__",
))  # fmt: skip


Given = dict[AssetKind, list[PlacedFile]]


class Search:
    """With `chosen`, the user named the one program, so a named file that lies elsewhere is its settings file."""

    def __init__(
        self, env: Env, programs: list[Program], layer: Scope | None, chosen: bool, excludes: Callable[[str], bool]
    ) -> None:
        self.files: dict[Program, Given] = {}
        self.distinct: set[str] = set()  # a file reached by two paths is here once
        self.left_out: dict[str, str] = {}  # links that were not followed, and why
        self.excluded = 0
        self.folders: set[str] = set()  # those that it tried to list
        self._env, self._programs, self._layer, self._chosen, self._excludes = env, programs, layer, chosen, excludes
        self._seen: set[object] = set()

    def look_in(self, paths: Iterable[str]) -> Self:
        env = self._env
        for given in dict.fromkeys(map(env.absolute, paths)):
            if not env.exists(given) and not env.is_link(given):
                raise Refused(f"no such file or folder: {given}")
            if self._take(given, given, is_linked=env.real(given) != given or env.is_link(given)):
                continue
            if env.is_folder(given):
                self._walk(given)
                self._take_as_personal(given)
            elif not env.exists(given):
                raise Refused(f"{given} is a link to {env.files.link_target(given)}, which does not exist")
            elif self._chosen:
                self._add(self._programs[0], self._programs[0].kinds[0], PlacedFile(self._layer or Scope.USER, given))
                self.distinct.add(env.real(given))
            else:
                raise Refused(f"cannot tell whose file this is: {given}", "Say so with --program and --layer.")
        return self

    def _add(self, program: Program, kind: AssetKind, file: PlacedFile) -> None:
        program.check_layer(self._layer)
        if file not in self._seen:
            self._seen.add(file)
            self.files.setdefault(program, {}).setdefault(kind, []).append(file)

    def _take(self, path: str, top: str, is_linked: bool) -> bool:
        """False if the path is no program's."""
        for program in self._programs:
            if place := classify(program, self._env, path):
                kind, layer = place[0], self._layer or place[1]
                if self._admit(program, kind, PlacedFile(layer, path), top, is_linked) and kind.members:
                    for member in kind.members(self._env, path):
                        owner = os.path.dirname(os.path.dirname(path))
                        if self._env.real(member) == member or self._is_readable(member, top, layer, owner):
                            self._admit(program, kind, PlacedFile(layer, member), top, is_linked=False)
                return True
        return False

    def _take_as_personal(self, folder: str) -> None:
        """With --program and --layer user, a folder that is named may be the program's personal folder itself."""
        for name in self._env.names(folder) if self._chosen and self._layer is Scope.USER else ():
            path, program = os.path.join(folder, name), self._programs[0]
            if not classify(program, self._env, path) and (place := as_personal(program, name)):
                self._admit(program, place[0], PlacedFile(place[1], path), folder, self._env.is_link(path))

    def _admit(self, program: Program, kind: AssetKind, file: PlacedFile, top: str, is_linked: bool) -> bool:
        if self._excludes(file.path):
            self.excluded += 1
            return False
        if is_admitted := not is_linked or self._is_readable(file.path, top, file.layer):
            self._add(program, kind, file)
            self.distinct.add(self._env.real(file.path) if is_linked else file.path)
        return is_admitted

    def _walk(self, top: str) -> None:
        if self._holds(top) and not self._is_readable(top, top, self._layer or Scope.PROJECT):
            return
        waiting = [(top, False)]
        while waiting:
            (folder, is_linked), inner = waiting.pop(), []
            self.folders.add(folder)
            for entry in self._env.files.entries(folder):
                if entry.is_folder and not entry.is_link:
                    is_skipped = entry.name in VENDORED and (entry.name == ".git" or not self._holds(entry.path))
                    inner += [] if is_skipped else [(entry.path, is_linked)]
                    if entry.name.endswith((".json", ".toml")):
                        self._take(entry.path, top, is_linked)  # a folder in a file's place
                elif not self._take(entry.path, top, is_linked or entry.is_link) and entry.is_link:
                    inner += [(entry.path, True)] if self._follows(entry.path, top) else []
            waiting += reversed(inner)

    def _holds(self, folder: str) -> tuple[str, ...]:
        return tuple(name for program in self._programs for name in could_lie_in(program, self._env, folder))

    def _follows(self, link: str, top: str) -> bool:
        """Only links that a program would follow, and each target once for each kind of file that it may hold."""
        env, kinds = self._env, self._holds(link)
        if not kinds or env.is_file(link) or not self._is_readable(link, top, self._layer or Scope.PROJECT):
            return False
        is_new = (env.real(link), kinds) not in self._seen
        self._seen.add((env.real(link), kinds))
        return is_new and not inside(env.real(os.path.dirname(link)), env.real(link))

    def _is_readable(self, path: str, top: str, layer: Scope, project: str = "") -> bool:
        env, why = self._env, None
        project = project or next(folder for folder in ancestors(os.path.dirname(path)) if not self._holds(folder))
        if env.is_link(path) and not env.exists(path):
            why = f"it is a link to {env.files.link_target(path)}, which does not exist"
        elif layer in links.PROJECT_LAYERS and (target := links.target_outside(env, path, project, top)):
            why = f"it leads outside the repository, to {target}"
        if why and not self._excludes(path):
            self.left_out[path] = why
        return not why
