"""The little that the programs read from a git checkout, without running git."""

import os
import re

from cfgctl.model import Problem
from cfgctl.system.env import Env
from cfgctl.system.paths import ancestors


def root(env: Env, folder: str, needs_head: bool = False) -> str | None:
    """The nearest checkout at or above a folder."""
    return next((step for step in ancestors(folder) if is_checkout(env, step, needs_head)), None)


def is_checkout(env: Env, folder: str, needs_head: bool) -> bool:
    marker = os.path.join(folder, ".git")
    return env.exists(marker) and (not needs_head or env.is_file(marker) or env.exists(os.path.join(marker, "HEAD")))


def git_folder(env: Env, checkout: str) -> str:
    marker = os.path.join(checkout, ".git")
    pointer = env.text(marker).strip() if env.is_file(marker) else ""
    return env.absolute(pointer[7:].strip(), checkout) if pointer.startswith("gitdir:") else marker


def main_checkout(env: Env, checkout: str) -> str | None:
    """For a linked worktree, the checkout that it belongs to, provided that one points back at it."""
    private = git_folder(env, checkout)
    worktrees = os.path.dirname(private)
    if os.path.basename(worktrees) != "worktrees":
        return None
    back, common = (env.text(os.path.join(private, name)).strip() for name in ("gitdir", "commondir"))
    shared = os.path.dirname(worktrees)
    if env.real(env.absolute(back, private)) != env.real(os.path.join(checkout, ".git")):
        return None
    return os.path.dirname(shared) if env.real(env.absolute(common, private)) == env.real(shared) else None


def worktrees(env: Env, checkout: str) -> list[str]:
    """The linked worktrees of a checkout."""
    folder = os.path.join(checkout, ".git", "worktrees")
    pointers = (env.text(os.path.join(folder, name, "gitdir")).strip() for name in env.names(folder))
    return [os.path.dirname(env.absolute(pointer, folder + "/-")) for pointer in pointers if pointer]


def tracks(env: Env, path: str) -> bool:
    """Whether git's index lists a file."""
    checkout = root(env, os.path.dirname(path))
    if not checkout:
        return False
    name, folder = os.fsencode(os.path.relpath(path, checkout).replace(os.sep, "/")), git_folder(env, checkout)
    parts = [part for part in env.names(folder) if part == "index" or part.startswith("sharedindex.")]
    try:
        return any(_lists(env.read(os.path.join(folder, part), limit=2**30) or b"", name) for part in parts)
    except Problem:
        return False


def _lists(index: bytes, name: bytes) -> bool:
    if index[4:8] != b"\0\0\0\4":
        # An entry's name follows its length, or two more bytes of flags.
        return bool(re.search(re.escape(bytes([len(name) & 0xFF])) + b"(?:[ @`]\0)?" + re.escape(name) + b"\0", index))
    # Version 4 gives each name as a number of bytes to drop from the name before it, and what to add.
    for fixed in (62, 74):  # the size of an entry before its name, with SHA-1 and with SHA-256
        at, current = 12, b""
        for _ in range(int.from_bytes(index[8:12])):
            is_extended = index[at + fixed - 2 : at + fixed - 1] >= b"@" and index[at + fixed - 2] & 0x40
            entry = re.compile(b"([\x80-\xff]?)([\0-\x7f])([^\0]*)\0").match(index, at + fixed + 2 * bool(is_extended))
            if not entry:
                break
            dropped = (entry[1][0] - 127 << 7 if entry[1] else 0) + entry[2][0]
            at, current = entry.end(), current[: len(current) - dropped] + entry[3]
            if current == name:
                return True
    return False
