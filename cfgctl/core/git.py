"""The little that the programs read from a git checkout, without running git."""

from __future__ import annotations

import os

from cfgctl.core.env import Env, ancestors
from cfgctl.model import Problem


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


def tracks(env: Env, path: str) -> bool:
    """Whether git's index lists a file. The rare version 4 index shortens names, and can give a false no."""
    checkout = root(env, os.path.dirname(path))
    if not checkout:
        return False
    name = os.fsencode(os.path.relpath(path, checkout).replace(os.sep, "/"))
    try:
        index = env.read(os.path.join(git_folder(env, checkout), "index"), limit=2**30) or b""
    except Problem:
        return False
    # An entry's name follows its length.
    return bytes([len(name) & 0xFF]) + name + b"\0" in index
