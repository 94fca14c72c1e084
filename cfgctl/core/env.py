"""The world that a program would start in. Every read of a user's file or variable goes through here."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from cfgctl.core.document import Document
from cfgctl.formats.dialect import Dialect
from cfgctl.model import Problem

_T = TypeVar("_T")

NO_HOME = os.path.abspath("/no home folder")
MIB = 1024 * 1024
LARGEST_FILE = 16 * MIB
_READ_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_NOCTTY", "O_BINARY"))


class Env:
    def __init__(self, cwd: str, variables: Mapping[str, str], args: Sequence[str] = ()) -> None:
        self.cwd = os.path.realpath(cwd)
        self.variables = dict(variables)  # os.environ raises on a name that it cannot encode
        self.args = list(args)
        self.platform: str = sys.platform
        home = variables.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")
        self.home = NO_HOME if home in ("~", os.sep) and variables.get("HOME") != home else os.path.abspath(home)
        self.overlay: Mapping[str, bytes] = {}  # contents that stand in for files, to try a write before making it
        self.trust_all = False  # answer as if every project were trusted
        self.isolated = False  # look only at the files named, so that any machine gives the same answer
        self.only_checking = False  # values will not be asked for, so defaults may be left out
        self.unread: dict[str, str] | None = None  # if wanted: each folder or link that gave nothing, and why
        self._documents: dict[tuple[str, Dialect, bytes | None], Document] = {}
        self._computed: dict[object, Any] = {}

    def but(self, **changes: Any) -> Env:
        """A variant that shares the files already read."""
        variant = Env.__new__(Env)
        variant.__dict__ = {**self.__dict__, **changes}
        return variant

    def alone(self) -> Env:
        """For given files, as if trusted, and with nothing from this machine's variables or flags."""
        return self if self.isolated else self.but(isolated=True, trust_all=True, args=[], variables={})

    def once(self, name: object, compute: Callable[[], _T]) -> _T:
        if name not in self._computed:
            self._computed[name] = compute()
        result: _T = self._computed[name]
        return result

    def system(self, path: str) -> str:
        root = self.variables.get("CFGCTL_SYSTEM_ROOT")
        return os.path.join(os.path.abspath(root), os.path.splitdrive(path)[1].lstrip("/\\")) if root else path

    def absolute(self, path: str, base: str | None = None) -> str:
        return os.path.normpath(os.path.join(base or self.cwd, path))

    def expand_home(self, path: str) -> str:
        return self.home + path[1:] if path == "~" or path.startswith(("~/", "~" + os.sep)) else path

    def real(self, path: str) -> str:
        try:
            return os.path.realpath(path)
        except ValueError:  # no file's name holds NUL or half a surrogate pair
            return path

    def exists(self, path: str) -> bool:
        return path in self.overlay or os.path.exists(path) or self._missing(path)

    def is_file(self, path: str) -> bool:
        return path in self.overlay or os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        is_planned = (name.startswith(path + os.sep) for name in self.overlay)
        return os.path.isdir(path) or any(is_planned) or self._missing(path)

    def _missing(self, path: str) -> bool:
        """Always false. Notes a link that leads nowhere, at the path or at its folder."""
        for step in (path, os.path.dirname(path)) if self.unread is not None else ():
            if self.unread is not None and os.path.islink(step) and not os.path.exists(step):
                self.unread[step] = f"it is a link to {os.readlink(step)}, which does not exist"
        return False

    def names(self, folder: str) -> list[str]:
        planned = {os.path.basename(path) for path in self.overlay if os.path.dirname(path) == folder}
        return sorted(planned.union(entry.name for entry in self.entries(folder)))

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            self._missing(folder)
            return []
        except OSError as error:
            if self.unread is not None:
                self.unread[folder] = f"the folder cannot be read: {str(error.strerror).lower()}"
            return []
        for entry in entries if self.unread is not None else ():
            if entry.is_symlink():
                self._missing(entry.path)
        return entries

    def status(self, path: str) -> os.stat_result | None:
        try:
            return os.stat(path)
        except (OSError, ValueError):
            return None

    def read(self, path: str, limit: int = LARGEST_FILE) -> bytes | None:
        """A file's bytes, or None if there is no such file. Any other failure is a Problem."""
        planned = self._planned(path)
        if planned is not None:
            return planned
        try:
            # Without O_NONBLOCK, opening a pipe would wait for ever.
            descriptor = os.open(path, _READ_FLAGS)
            try:
                return self._content(path, descriptor, limit)
            finally:
                os.close(descriptor)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            self._missing(path)
            return None
        except OSError as error:
            cause = "it is a loop of symbolic links" if error.errno == errno.ELOOP else str(error.strerror).lower()
            raise Problem("unreadable-file", f"the file cannot be read: {cause}") from None

    def _content(self, path: str, descriptor: int, limit: int) -> bytes:
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode):
            raise Problem("unreadable-file", "this is a folder, not a file")
        if not stat.S_ISREG(status.st_mode) and self.real(path) != os.devnull:
            raise Problem("over-limit", "this is a pipe or a device, and cfgctl reads only regular files")
        if status.st_size > limit:
            raise Problem("over-limit", f"the file is larger than {limit // MIB} MiB, which is cfgctl's limit")
        content = os.read(descriptor, status.st_size + 1)
        if len(content) != status.st_size:  # it is being written, or the system gave less than was asked
            content += b"".join(iter(lambda: os.read(descriptor, MIB), b""))
        return content

    def text(self, path: str) -> str:
        """A small helper file, such as git's; empty if it cannot be had."""
        try:
            return os.fsdecode(self.read(path) or b"")
        except Problem:
            return ""

    def document(self, path: str, dialect: Dialect) -> Document:
        identity = path, dialect, self._planned(path)
        if identity not in self._documents:
            try:
                self._documents[identity] = Document(path, dialect, self.read(path))
            except Problem as problem:
                self._documents[identity] = Document(path, dialect, None, problem)
        return self._documents[identity]

    def remember(self, document: Document) -> None:
        self._documents[document.path, document.dialect, document.raw] = document

    def forget(self) -> None:
        self._documents.clear()
        self._computed.clear()

    def _planned(self, path: str) -> bytes | None:
        return self.overlay.get(path, self.overlay.get(self.real(path))) if self.overlay else None


def ancestors(folder: str) -> Iterator[str]:
    """A folder, then each one above it."""
    while True:
        yield folder
        folder, name = os.path.split(folder)
        if not name:
            return


def descent(root: str, folder: str) -> list[str]:
    """The folders from a root down to one inside it."""
    return [step for step in ancestors(folder) if len(step) >= len(root)][::-1]


def inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
