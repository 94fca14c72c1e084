"""Every way of starting a program that cfgctl can see. A file is read in many, and a migration must hold in all."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from cfgctl.catalog import legacy
from cfgctl.edit.plan import Change
from cfgctl.model import PlacedFile, Scope, keys
from cfgctl.resolve import Program, Resolution
from cfgctl.system import Env, git

MOST_FOLDERS = 1_000_000
_NO_PROJECT = os.path.abspath("/a folder with no project")


@dataclass(frozen=True)
class Situation:
    """A launch in a folder, or else some (layer, path) files taken alone, which shows what they mean by themselves."""

    folder: str = _NO_PROJECT
    args: tuple[str, ...] = ()
    as_if_trusted: bool = False
    alone: tuple[PlacedFile, ...] = ()
    home: tuple[tuple[str, str], ...] = ()  # a variable that gives the program another personal folder

    def resolve(self, program: Program, env: Env) -> Resolution:
        if self.alone:
            return program.resolve_files(env, self.alone)
        return program.resolve(self.applied_to(env))

    def applied_to(self, env: Env) -> Env:
        variables = {**env.variables, **dict(self.home)} if self.home else env.variables
        return replace(env, cwd=self.folder, args=list(self.args), trust_all=self.as_if_trusted, variables=variables)

    @property
    def is_real(self) -> bool:
        return not self.alone and not self.as_if_trusted

    def __str__(self) -> str:
        if self.alone:
            return f"for someone who has only {self.alone[-1][1]}"
        where = "outside any project" if self.folder == _NO_PROJECT else f"in {self.folder}"
        return where + f" with {' '.join(self.args)}" * bool(self.args) + " once it is trusted" * self.as_if_trusted


def profiles_alone(changes: Iterable[Change]) -> list[Situation]:
    """Each profile file that the changes create."""
    made = (change for change in changes if change.before is None and change.layer == Scope.PROFILE)
    return [Situation(alone=(PlacedFile(change.layer, change.path),)) for change in made]


class Survey:
    """Finds the situations. `given` are the files that the user named, if any."""

    def __init__(self, program: Program, env: Env, given: Sequence[PlacedFile]) -> None:
        self._program, self._migrator, self._given = program, program.migrator, given
        self.here = Situation(env.cwd, tuple(env.args))
        self._homes: list[tuple[tuple[str, str], ...]] = [()]
        usual = os.path.join(env.home, program.places.PROJECT_FOLDER)
        folders = {os.path.dirname(path) for layer, path in given if layer in (Scope.USER, Scope.PROFILE)}
        folders |= {usual} & {os.path.dirname(path) for _, path in given}
        if program.places.HOME_VARIABLE:
            folders -= {os.path.dirname(program.target(env, Scope.USER)[1])}
            self._homes += [((program.places.HOME_VARIABLE, folder),) for folder in sorted(folders)]
        self._projects_under: dict[str, list[str]] = {}
        self.unsearched: str | None = None  # a project with too many folders to find all its nested ones

    def launches(self, env: Env, folder: str) -> list[Situation]:
        """With no profile, then with each."""
        profiles = self._program.places.profiles(env)
        return [Situation(folder), *(Situation(folder, ("--profile", name)) for name in profiles if keys.is_bare(name))]

    def personal(self, env: Env) -> list[Situation]:
        """Outside any project, also with the folder of each given personal file as the program's own."""
        homes = (Situation(home=home) for home in self._homes)
        return [replace(each, home=at.home) for at in homes for each in self.launches(at.applied_to(env), _NO_PROJECT)]

    def of_given(self) -> list[Situation]:
        return [Situation(folder) for folder in dict.fromkeys(map(self._folder_of, self._given))]

    def groups(self) -> list[Situation]:
        return [Situation(alone=tuple(group)) for group in self._program.places.groups(list(self._given))]

    def nearby(self, stack: Resolution) -> list[Situation]:
        """In this project and in those of the given files."""
        return self.around(stack, [stack.env.cwd, *(situation.folder for situation in self.of_given())])

    def known(self, personal: list[Resolution]) -> list[str]:
        """The projects that the program has a record of. A profile may know more than the user file."""
        known = {folder for stack in personal for folder in self._migrator.known_projects(stack)}
        return sorted(filter(personal[0].env.is_folder, known))

    def _folder_of(self, file: PlacedFile) -> str:
        return os.path.dirname(os.path.dirname(file[1])) if file[0] in (Scope.PROJECT, Scope.LOCAL) else _NO_PROJECT

    def around(self, stack: Resolution, starts: list[str]) -> list[Situation]:
        """In each project of the repositories that these folders are in."""
        env, folders = stack.env, dict.fromkeys(starts)
        roots = {self._migrator.project_root(stack, folder) for folder in starts}
        for root in sorted(filter(None, roots)):
            for checkout in (root, *git.worktrees(env, root)):
                if checkout not in self._projects_under:
                    self._projects_under[checkout] = list(self._search(env, checkout))
                folders |= dict.fromkeys(self._projects_under[checkout])
        launches, name = self.personal(env), self._program.places.PROJECT_FOLDER
        projects = [env.real(folder) for folder in folders if env.is_folder(os.path.join(folder, name))]
        plain = [launch for launch in launches if not launch.args]
        return [
            replace(launch, folder=folder)
            for folder in projects
            for launch in (launches if launches == plain or self._can_meet_a_profile(env, folder) else plain)
        ]

    def _can_meet_a_profile(self, env: Env, folder: str) -> bool:
        """Whether a project holds an old key or its successor. If not, trying it under each profile shows nothing."""
        layers = Situation(folder, as_if_trusted=True).resolve(self._program, env).named(Scope.PROJECT, Scope.LOCAL)
        names = {name for layer in layers if layer.document for name in layer.document.data}
        return not names.isdisjoint(legacy.top_names(self._program.catalog))

    def _search(self, env: Env, root: str) -> Iterator[str]:
        waiting = [root]
        for _ in range(MOST_FOLDERS):
            if not waiting:
                return
            folder = waiting.pop()
            for entry in env.files.entries(folder):
                if entry.name == self._program.places.PROJECT_FOLDER:
                    yield folder
                if entry.is_folder and not entry.is_link and entry.name != ".git":
                    waiting.append(entry.path)
        self.unsearched = root
