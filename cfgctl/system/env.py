"""The world that a program would start in. Every read of a user's file or variable goes through here."""

import os
import stat
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

from cfgctl.formats import Dialect, Document
from cfgctl.model import Problem
from cfgctl.system.filesystems import MIB, Disk, FileSystem, FolderEntry

_T = TypeVar("_T")

NO_HOME = os.path.abspath("/no home folder")
LARGEST_FILE = 16 * MIB


@dataclass(frozen=True, eq=False, repr=False)
class Env:
    cwd: str
    home: str
    variables: Mapping[str, str]
    files: FileSystem
    args: Sequence[str] = ()  # the program's own launch flags
    platform: str = sys.platform
    trust_all: bool = False  # answer as if every project were trusted
    isolated: bool = False  # look only at the files named, so that any machine gives the same answer
    only_checking: bool = False  # values will not be asked for, so defaults may be left out
    memo: dict[object, object] = field(default_factory=dict)  # shared with the variants made by `replace`

    @staticmethod
    def of(cwd: str, variables: Mapping[str, str], args: Sequence[str] = (), files: FileSystem | None = None) -> "Env":
        files = files or Disk()
        home = variables.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")
        is_unknown = home in ("~", os.sep) and variables.get("HOME") != home
        home = NO_HOME if is_unknown else os.path.abspath(home)
        return Env(files.real(os.path.abspath(cwd)), home, dict(variables), files, args)

    def alone(self) -> "Env":
        """For given files: as if trusted, and with nothing from this machine's variables or flags."""
        return self if self.isolated else replace(self, isolated=True, trust_all=True, args=(), variables={})

    def once(self, name: object, compute: Callable[[], _T]) -> _T:
        if name not in self.memo:
            self.memo[name] = compute()
        return cast(_T, self.memo[name])

    def system(self, path: str) -> str:
        root = self.variables.get("CFGCTL_SYSTEM_ROOT")
        return os.path.join(os.path.abspath(root), os.path.splitdrive(path)[1].lstrip("/\\")) if root else path

    def absolute(self, path: str, base: str | None = None) -> str:
        return os.path.normpath(os.path.join(base or self.cwd, path))

    def expand_home(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path.startswith(("~/", "~" + os.sep)) else path

    def real(self, path: str) -> str:
        return self.files.real(path)

    def exists(self, path: str) -> bool:
        return self.files.status(path) is not None

    def is_file(self, path: str) -> bool:
        return bool((status := self.files.status(path)) and stat.S_ISREG(status.mode))

    def is_folder(self, path: str) -> bool:
        return bool((status := self.files.status(path)) and stat.S_ISDIR(status.mode))

    def is_link(self, path: str) -> bool:
        return self.files.link_target(path) is not None

    def names(self, folder: str) -> list[str]:
        return [entry.name for entry in self.files.entries(folder)]

    def walk(self, folder: str, skipped: Collection[str] = (), follows_links: bool = True) -> Iterator[str]:
        """The files at any depth, in order. Each real folder is entered once."""
        waiting, seen = [FolderEntry("", folder, is_folder=True)], set()
        while waiting:
            if not (entry := waiting.pop()).is_folder:
                yield entry.path
            elif entry.name not in skipped and (real := self.real(entry.path)) not in seen:
                seen.add(real)
                waiting += (
                    each for each in reversed(self.files.entries(entry.path)) if follows_links or not each.is_link
                )

    def read(self, path: str, limit: int = LARGEST_FILE) -> bytes | None:
        """A file's bytes, or None if there is no such file. Any other failure is a Problem."""
        return self.files.read(path, limit)

    def text(self, path: str) -> str:
        """A small helper file, such as git's; empty if it cannot be had."""
        try:
            return os.fsdecode(self.read(path) or b"")
        except Problem:
            return ""

    def document(self, path: str, dialect: Dialect) -> Document:
        """A file is read anew each time, and parsed once for each content."""
        try:
            raw, problem = self.read(path), None
        except Problem as found:
            raw, problem = None, found
        return self.once((path, dialect, raw, bool(problem)), lambda: Document(path, dialect, raw, problem))

    def remember(self, document: Document) -> None:
        self.memo[document.path, document.dialect, document.raw, False] = document
