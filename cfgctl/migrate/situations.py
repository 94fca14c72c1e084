"""Every way of starting a program that cfgctl can see. A file is read in many, and a migration must hold in all."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cfgctl import keys
from cfgctl.core import discover, git, legacy
from cfgctl.core.env import Env
from cfgctl.core.program import Program
from cfgctl.core.stack import Stack

MOST_FOLDERS = 1_000_000
_NO_PROJECT = os.path.abspath("/a folder with no project")


@dataclass(frozen=True)
class Situation:
    """A launch in a folder, or else some (layer, path) files taken alone, which shows what they mean by themselves."""

    folder: str = _NO_PROJECT
    args: tuple[str, ...] = ()
    as_if_trusted: bool = False
    alone: tuple[tuple[str, str], ...] = ()
    home: tuple[tuple[str, str], ...] = ()  # a variable that gives the program another personal folder

    def load(self, program: Program, env: Env) -> Stack:
        if self.alone:
            return program.load_files(env, list(self.alone))
        return program.load(self.applied_to(env))

    def applied_to(self, env: Env) -> Env:
        variables = {**env.variables, **dict(self.home)} if self.home else env.variables
        return env.but(cwd=self.folder, args=list(self.args), trust_all=self.as_if_trusted, variables=variables)

    @property
    def is_real(self) -> bool:
        return not self.alone and not self.as_if_trusted

    def __str__(self) -> str:
        if self.alone:
            return f"for someone who has only {self.alone[-1][1]}"
        where = "outside any project" if self.folder == _NO_PROJECT else f"in {self.folder}"
        return where + f" with {' '.join(self.args)}" * bool(self.args) + " once it is trusted" * self.as_if_trusted


class Survey:
    """Finds the situations. `given` are the files that the user named, if any."""

    def __init__(self, program: Program, env: Env, given: Sequence[tuple[str, str]]) -> None:
        self._program = program
        self._hooks = program.part("migrations")
        self._given = given
        self.here = Situation(env.cwd, tuple(env.args))
        self._homes: list[tuple[tuple[str, str], ...]] = [()]
        usual = os.path.join(env.home, self._hooks.PROJECT_FOLDER if self._hooks else "")
        folders = {os.path.dirname(path) for layer, path in given if layer in ("user", "profile")}
        folders |= {usual} & {os.path.dirname(path) for _, path in given}
        if self._hooks and self._hooks.HOME_VARIABLE:
            folders -= {os.path.dirname(program.target(env, "user")[1])}
            self._homes += [((self._hooks.HOME_VARIABLE, folder),) for folder in sorted(folders)]
        self._projects_under: dict[str, list[str]] = {}
        self.unsearched: str | None = None  # a project with too many folders to find all its nested ones

    def launches(self, env: Env, folder: str) -> list[Situation]:
        """With no profile, then with each."""
        profiles: list[str] = getattr(self._program.part("places"), "profiles", lambda _: [])(env)
        return [Situation(folder), *(Situation(folder, ("--profile", name)) for name in profiles if keys.is_bare(name))]

    def personal(self, env: Env) -> list[Situation]:
        """Outside any project, also with the folder of each given personal file as the program's own."""
        homes = (Situation(home=home) for home in self._homes)
        return [replace(each, home=at.home) for at in homes for each in self.launches(at.applied_to(env), _NO_PROJECT)]

    def of_given(self) -> list[Situation]:
        return [Situation(folder) for folder in dict.fromkeys(map(self._folder_of, self._given))]

    def groups(self) -> list[Situation]:
        return [Situation(alone=tuple(group)) for group in discover.groups(self._program, list(self._given))]

    def nearby(self, stack: Stack) -> list[Situation]:
        """In this project and in those of the given files."""
        return self.around(stack, [stack.env.cwd, *(situation.folder for situation in self.of_given())])

    def known(self, personal: list[Stack]) -> list[str]:
        """The projects that the program has a record of. A profile may know more than the user file."""
        known = {folder for stack in personal for folder in self._hooks.known_projects(stack)} if self._hooks else ()
        return sorted(filter(personal[0].env.is_folder, known))

    def _folder_of(self, file: tuple[str, str]) -> str:
        return os.path.dirname(os.path.dirname(file[1])) if file[0] in ("project", "local") else _NO_PROJECT

    def around(self, stack: Stack, starts: list[str]) -> list[Situation]:
        """In each project of the repositories that these folders are in."""
        env, folders = stack.env, dict.fromkeys(starts)
        roots = {self._hooks.project_root(stack, folder) for folder in starts} - {None} if self._hooks else set()
        for root in sorted(roots):
            for checkout in (root, *git.worktrees(env, root)):
                if checkout not in self._projects_under:
                    self._projects_under[checkout] = list(self._search(env, checkout))
                folders |= dict.fromkeys(self._projects_under[checkout])
        launches, name = self.personal(env), self._hooks.PROJECT_FOLDER if self._hooks else ""
        projects = [env.real(folder) for folder in folders if env.is_folder(os.path.join(folder, name))]
        plain = [launch for launch in launches if not launch.args]
        return [
            replace(launch, folder=folder)
            for folder in projects
            for launch in (launches if launches == plain or self._can_meet_a_profile(env, folder) else plain)
        ]

    def _can_meet_a_profile(self, env: Env, folder: str) -> bool:
        """A project with no old key, and no successor of one, changes under a profile only as that profile does."""
        layers = Situation(folder, as_if_trusted=True).load(self._program, env).named("project", "local")
        names = {name for layer in layers if layer.document for name in layer.document.data}
        return not names.isdisjoint(legacy.top_names(self._program.catalog))

    def _search(self, env: Env, root: str) -> Iterator[str]:
        waiting = [root]
        for _ in range(MOST_FOLDERS):
            if not waiting:
                return
            folder = waiting.pop()
            for entry in env.entries(folder):
                if entry.name == self._hooks.PROJECT_FOLDER:
                    yield folder
                if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                    waiting.append(entry.path)
        self.unsearched = root
