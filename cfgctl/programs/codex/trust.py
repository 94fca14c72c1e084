"""Which folders are the project, and which of them Codex trusts."""

import os
import shlex
from collections.abc import Sequence

from cfgctl.model import Key, Scope, keys
from cfgctl.programs.codex.facts import CodexStack
from cfgctl.system import Env, ancestors, git


def project_root(env: Env, markers: Sequence[object], needs_head: bool = True) -> str:
    return marked_root(env, env.cwd, markers, needs_head) or env.cwd


def marked_root(env: Env, start: str, markers: Sequence[object], needs_head: bool = True) -> str | None:
    names = [marker for marker in markers if isinstance(marker, str)]
    for folder in ancestors(start):
        for name in names:
            if git.is_checkout(env, folder, needs_head) if name == ".git" else env.exists(os.path.join(folder, name)):
                return folder
    return None


def git_trust_root(env: Env) -> str | None:
    """A linked worktree takes the trust of its main checkout; a submodule has none to take."""
    checkout = git.root(env, env.cwd, needs_head=True)
    if checkout and env.is_file(os.path.join(checkout, ".git")):
        return git.main_checkout(env, checkout)
    return checkout


def level(stack: CodexStack, *folders: str | None) -> tuple[str | None, Key]:
    """The first of these folders' trust entries, and its key. Names match as exact strings, the real path first."""
    for folder in dict.fromkeys(name for each in filter(None, folders) for name in (stack.env.real(each), each)):
        name = folder
        if stack.env.platform == "win32":
            name = next((held for held in stack.typed(("projects",), dict) if held.lower() == folder.lower()), name)
        key = ("projects", name, "trust_level")
        if stack.value(key) in ("trusted", "untrusted"):
            return stack.value(key), key
    return None, ()


def active_level(stack: CodexStack) -> str | None:
    """The trust that picks the defaults. A root found by a custom marker is not consulted."""
    found = level(stack, stack.env.cwd, stack.facts.trust_root)[0]
    return found or ("trusted" if stack.facts.trusts_by_flag else None)


def command_to_trust(stack: CodexStack, folder: str) -> str:
    """An entry in a profile outranks the user file, so it has to be changed there."""
    key = ("projects", folder, "trust_level")
    holder = stack.winner(key)
    where = ["--file", holder.path] if holder and holder.path and holder.name in (Scope.PROFILE, Scope.MANAGED) else []
    return shlex.join(["cfgctl", "set", keys.dotted(key), "trusted", *where])
