"""The one write path. At any moment each file is the old one or the new one, whole."""

import glob
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from cfgctl.edit.plan import UNCHANGED, Change
from cfgctl.model import Problem, Refused, Scope
from cfgctl.system import Env, ancestors

_ACL = "system.posix_acl_access"


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Hold this from reading to writing, so that calls made at once all land."""
    from filelock import FileLock

    lock = FileLock(os.path.join(folder, "lock"), mode=0o600)
    try:
        _make_folder(folder, 0o700)
        lock.acquire()
    except OSError as error:
        raise Refused(f"cannot keep a history in {folder}: {error.strerror}", UNCHANGED) from None
    try:
        _hand_over(lock.lock_file)
        yield
    finally:
        lock.release()


def replace_all(env: Env, changes: list[Change]) -> list[str]:
    """Stage every file, then swap them in, in order. Returns what the user should know about the new files."""
    staged: dict[Change, str] = {}
    remarks: list[str] = []
    change = changes[0]
    try:
        for change in changes:
            if change.after is not None:
                target = env.real(change.path)
                _make_folder(os.path.dirname(target))
                remove_leftovers(target)
                staged[change] = f"{_staging_prefix(target)}{os.getpid()}"
                remarks += _stage(staged[change], target, change)
        _confirm_unchanged(env, changes)
        for change in changes:
            if change.after is None:
                os.remove(env.real(change.path))
            else:
                os.replace(staged[change], env.real(change.path))
                del staged[change]
    except OSError as error:
        raise Refused(f"cannot write {change.path}: {error.strerror}") from None
    finally:
        for path in staged.values():
            with suppress(OSError):
                os.remove(path)
    return remarks


def missing_folders(env: Env, changes: list[Change]) -> list[str]:
    """Those that a write will make, the outer ones first."""
    folders = (step for change in changes for step in ancestors(os.path.dirname(env.real(change.path))))
    return sorted({folder for folder in folders if not os.path.exists(folder)})


def remove_if_empty(folders: list[str]) -> None:
    for folder in reversed(folders):
        with suppress(OSError):
            os.rmdir(folder)


def remove_leftovers(target: str) -> None:
    """The staging files of a write that was killed."""
    for path in glob.glob(glob.escape(_staging_prefix(target)) + "*"):
        with suppress(OSError):
            os.remove(path)


def _make_folder(folder: str, mode: int = 0o777) -> None:
    missing = [step for step in ancestors(folder) if not os.path.exists(step)]
    os.makedirs(folder, mode, exist_ok=True)
    for step in reversed(missing):
        _hand_over(step)


def _hand_over(path: str) -> None:
    """What root makes in someone's folder, as under sudo, becomes theirs."""
    if os.name != "nt" and os.geteuid() == 0:
        folder = os.stat(os.path.dirname(path))
        with suppress(OSError):
            os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)


def _staging_prefix(target: str) -> str:
    return os.path.join(os.path.dirname(target), f".{os.path.basename(target)}.cfgctl-")


def _stage(path: str, target: str, change: Change) -> list[str]:
    like = os.stat(target) if os.path.exists(target) else None
    mode = 0o600 if like or change.layer in (Scope.USER, Scope.PROFILE, Scope.LOCAL) else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(change.after or b"")
        file.flush()
        _hand_over(path)
        remarks = list(_copy_access(path, target, like, change.tighten)) if like else []
        os.fsync(file.fileno())
    return remarks


def _copy_access(path: str, target: str, like: os.stat_result, tighten: bool) -> Iterator[str]:
    """Owner, group, mode, ACL and other extended attributes. Yields what cannot be kept."""
    own, mode = os.stat(path), 0o600 if tighten else stat.S_IMODE(like.st_mode)
    attributes = [name for name in _attributes(target) if not (tighten and name == _ACL)]
    try:
        if (own.st_uid, own.st_gid) != (like.st_uid, like.st_gid):
            os.chown(path, like.st_uid, like.st_gid)
    except PermissionError:
        if own.st_uid != like.st_uid or _ACL in attributes:
            raise Refused(f"{target} cannot be replaced and keep its owner and group", UNCHANGED) from None
        mode &= ~0o070 | (mode & 0o007) << 3
        yield f"{target} now belongs to your own group, as you are not in its old one; that group gains no access"
    if _ACL in _attributes(path):
        os.removexattr(path, _ACL)  # inherited from the folder
    for name in attributes:
        with suppress(OSError) if name != _ACL else nullcontext():
            os.setxattr(path, name, os.getxattr(target, name))
    os.chmod(path, mode)
    if tighten and stat.S_IMODE(like.st_mode) & 0o077:
        yield f"{target} now holds a secret, so only its owner may read it; undo does not widen that again"
    if like.st_nlink > 1:
        yield f"{target} had other hard links, which keep the old content"


def _attributes(path: str) -> list[str]:
    with suppress(OSError, AttributeError):  # the file system has none, or Python cannot reach them here
        return os.listxattr(path)
    return []


def current(env: Env, path: str) -> bytes | None:
    try:
        return env.read(path)
    except Problem as problem:
        raise Refused(f"{path}: {problem.message}") from None


def _confirm_unchanged(env: Env, changes: list[Change]) -> None:
    for change in changes:
        if current(env, change.path) != change.before:
            raise Refused(f"{change.path} was changed by something else just now", "Nothing was written. Try again.")
