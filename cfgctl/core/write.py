"""The one write path. At any moment each file is the old one or the new one, whole."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from cfgctl.core.env import Env, ancestors
from cfgctl.core.plan import Change, is_read_only
from cfgctl.model import Problem, Refused


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Hold this from reading to writing, so that calls made at once all land."""
    path = os.path.join(folder, "lock")
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise Refused(f"cannot keep a history in {folder}: {error.strerror}", "Nothing was changed.") from None
    try:
        if sys.platform == "win32":
            from filelock import FileLock

            with FileLock(path + ".windows"):
                yield
        else:
            import fcntl  # filelock does the same here, but importing it takes as long as the whole edit

            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
    finally:
        os.close(descriptor)


def replace_all(env: Env, changes: list[Change], when_staged: Callable[[list[str]], None] = lambda _: None) -> None:
    """Stage every file, then swap them in, in order. `when_staged` gets the folders that had to be made."""
    staged: dict[Change, str] = {}
    made: list[str] = []
    change = changes[0]
    try:
        for change in changes:
            if is_read_only(env, change.path):
                raise Refused(f"{change.path} is read-only", "Nothing was changed.")
            if change.after is not None:
                target = env.real(change.path)
                made += _make_folders(os.path.dirname(target))
                staged[change] = _staging_name(env, target)
                _stage(staged[change], change.after, env.status(target), change)
        when_staged(made)
        _confirm_unchanged(env, changes)
        for change in changes:
            if change.after is None:
                os.remove(env.real(change.path))
            else:
                os.replace(staged[change], env.real(change.path))
                del staged[change]
        made = []
    except OSError as error:
        raise Refused(f"cannot write {change.path}: {error.strerror}") from None
    finally:
        for path in staged.values():
            with suppress(OSError):
                os.remove(path)
        remove_if_empty(made)


def remove_if_empty(folders: list[str]) -> None:
    for folder in reversed(folders):
        with suppress(OSError):
            os.rmdir(folder)


def _make_folders(folder: str) -> list[str]:
    missing = [step for step in ancestors(folder) if not os.path.exists(step)]
    os.makedirs(folder, exist_ok=True)
    return missing[::-1]


def _staging_name(env: Env, target: str) -> str:
    folder, prefix = os.path.dirname(target), f".{os.path.basename(target)}.cfgctl-"
    for name in env.names(folder):
        if name.startswith(prefix):
            os.remove(os.path.join(folder, name))  # left by a write that was killed
    return os.path.join(folder, f"{prefix}{os.getpid()}")


def _stage(path: str, content: bytes, like: os.stat_result | None, change: Change) -> None:
    mode = 0o600 if change.private or like else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        if like:
            own = os.fstat(file.fileno())
            if (own.st_uid, own.st_gid) != (like.st_uid, like.st_gid):
                os.chown(path, like.st_uid, like.st_gid)
            os.chmod(path, 0o600 if change.tighten else stat.S_IMODE(like.st_mode))
        os.fsync(file.fileno())


def current(env: Env, path: str) -> bytes | None:
    try:
        return env.but(overlay={}).read(path)
    except Problem as problem:
        raise Refused(f"{path}: {problem.message}") from None


def _confirm_unchanged(env: Env, changes: list[Change]) -> None:
    for change in changes:
        if current(env, change.path) != change.before:
            raise Refused(f"{change.path} was changed by something else just now", "Nothing was written. Try again.")
