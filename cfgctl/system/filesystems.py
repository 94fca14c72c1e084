"""Where users' files come from. A program cannot tell the disk from files that are only planned."""

import errno
import os
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from cfgctl.model import Code, Problem

MIB = 1024 * 1024
# Without O_NONBLOCK, opening a pipe would wait for ever.
_READ_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_NOCTTY", "O_BINARY"))
# ValueError is for a path with NUL or half a surrogate pair, which no file has.
_NO_SUCH_PATH = (FileNotFoundError, NotADirectoryError, ValueError)


class Status(NamedTuple):
    mode: int
    size: int = 0
    owner: int | None = None


class FolderEntry(NamedTuple):
    name: str
    path: str
    is_folder: bool  # or a link to one
    is_link: bool = False


class FileSystem(Protocol):
    """Paths are absolute, and links are followed. Only `read` raises: a Problem, if a file is there and unreadable."""

    def read(self, path: str, limit: int) -> bytes | None: ...
    def entries(self, folder: str) -> Sequence[FolderEntry]: ...
    def status(self, path: str) -> Status | None: ...
    def link_target(self, path: str) -> str | None: ...
    def real(self, path: str) -> str: ...


def _followed(files: FileSystem, entry: FolderEntry) -> FolderEntry:
    status = entry.is_link and files.status(entry.path)
    return entry._replace(is_folder=stat.S_ISDIR(status.mode)) if status else entry


class Disk:
    def __init__(self) -> None:
        self.unread: dict[str, str] = {}  # each folder or link that gave nothing, and why
        self._real: dict[str, str] = {}

    def read(self, path: str, limit: int) -> bytes | None:
        try:
            with open(path, "rb", buffering=0, opener=lambda name, _: os.open(name, _READ_FLAGS)) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode) and self.real(path) != os.devnull:
                    raise Problem(Code.OVER_LIMIT, "this is a pipe or a device, and cfgctl reads only regular files")
                if status.st_size > limit:
                    message = f"the file is larger than {limit // MIB} MiB, which is cfgctl's limit"
                    raise Problem(Code.OVER_LIMIT, message)
                return file.readall()
        except _NO_SUCH_PATH:
            self._note_if_dangling(path)
            return None
        except IsADirectoryError:
            raise Problem(Code.UNREADABLE_FILE, "this is a folder, not a file") from None
        except OSError as error:
            cause = "it is a loop of symbolic links" if error.errno == errno.ELOOP else str(error.strerror).lower()
            raise Problem(Code.UNREADABLE_FILE, f"the file cannot be read: {cause}") from None

    def entries(self, folder: str) -> list[FolderEntry]:
        try:
            with os.scandir(folder) as found:
                return sorted(map(self._entry, found))
        except _NO_SUCH_PATH:
            self._note_if_dangling(folder)
        except OSError as error:
            self.unread[folder] = f"the folder cannot be read: {str(error.strerror).lower()}"
        return []

    def _entry(self, entry: os.DirEntry[str]) -> FolderEntry:
        is_link = entry.is_symlink()
        return _followed(self, FolderEntry(entry.name, entry.path, not is_link and entry.is_dir(), is_link))

    def status(self, path: str) -> Status | None:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            self._note_if_dangling(path)
            return None
        return Status(status.st_mode, status.st_size, status.st_uid)

    def link_target(self, path: str) -> str | None:
        with suppress(OSError, ValueError):
            return os.readlink(path)
        return None

    def real(self, path: str) -> str:
        if path not in self._real:
            with suppress(ValueError):
                self._real[path] = os.path.realpath(path)
        return self._real.get(path, path)

    def _note_if_dangling(self, path: str) -> None:
        for step in (path, os.path.dirname(path)):
            if (target := self.link_target(step)) and not os.path.exists(step):
                self.unread[step] = f"it is a link to {target}, which does not exist"


class Overlay:
    """Another file system, with some files replaced, added or, where the content is None, deleted."""

    def __init__(self, base: FileSystem, contents: Mapping[str, bytes | None]) -> None:
        self._contents: dict[str, bytes | None] = {base.real(path): content for path, content in contents.items()}
        if isinstance(base, Overlay):
            self._contents = base._contents | self._contents
            base = base._base
        self._base: FileSystem = base
        self.real, self.link_target = base.real, base.link_target

    def read(self, path: str, limit: int) -> bytes | None:
        if (real := self.real(path)) in self._contents:
            return self._contents[real]
        if (content := self._base.read(path, limit)) is None and self.status(path):
            raise Problem(Code.UNREADABLE_FILE, "this is a folder, not a file")
        return content

    def entries(self, folder: str) -> list[FolderEntry]:
        listed = {entry.name: _followed(self, entry) for entry in self._base.entries(folder)}
        for below, content in self._below(folder):
            name, deeper, _ = below.partition(os.sep)
            if content is not None:
                listed.setdefault(name, FolderEntry(name, os.path.join(folder, name), bool(deeper)))
            elif not deeper:
                listed.pop(name, None)
        return sorted(listed.values())

    def status(self, path: str) -> Status | None:
        stored = self._base.status(path)
        if self.real(path) in self._contents:
            content = self._contents[self.real(path)]
            return None if content is None else (stored or Status(stat.S_IFREG | 0o600))._replace(size=len(content))
        is_made = not stored and any(content is not None for _, content in self._below(path))
        return Status(stat.S_IFDIR | 0o755) if is_made else stored

    def _below(self, folder: str) -> list[tuple[str, bytes | None]]:
        prefix = os.path.join(self.real(folder), "")
        return [(path[len(prefix) :], content) for path, content in self._contents.items() if path.startswith(prefix)]
