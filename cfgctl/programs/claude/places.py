"""Where Claude Code keeps its files."""

import os
from collections.abc import Iterable

from cfgctl.model import PlacedFile, Scope, keys
from cfgctl.programs.claude import JSON
from cfgctl.system import Env, git

SHARED, LOCAL, MANAGED = "settings.json", "settings.local.json", "managed-settings.json"
DROP_INS = "managed-settings.d"
PROJECT_FOLDER, HOME_VARIABLE = ".claude", "CLAUDE_CONFIG_DIR"
_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def personal_folder(env: Env) -> str:
    chosen = env.variables.get("CLAUDE_CONFIG_DIR")
    return env.absolute(chosen) if chosen else os.path.join(env.home, ".claude")


def user_file(env: Env) -> str:
    """The user file can send Claude Code elsewhere, through its own env block."""
    first = os.path.join(personal_folder(env), SHARED)
    elsewhere = keys.typed(env.document(first, JSON).data, ("env", "CLAUDE_CONFIG_DIR"), str)
    return os.path.join(env.absolute(elsewhere), SHARED) if elsewhere else first


def state_file(env: Env) -> str:
    return os.path.join(personal_folder(env) if env.variables.get("CLAUDE_CONFIG_DIR") else env.home, ".claude.json")


def managed_folder(env: Env) -> str:
    return env.system(_MANAGED_FOLDERS.get(env.platform, "/etc/claude-code"))


def managed_files(env: Env) -> list[str]:
    folder = os.path.join(managed_folder(env), DROP_INS)
    drop_ins = [os.path.join(folder, name) for name in env.names(folder) if is_drop_in(name)]
    drop_ins = [path for path in drop_ins if not env.is_folder(path)]
    return [os.path.join(managed_folder(env), MANAGED), *(path for path in drop_ins if env.document(path, JSON).exists)]


def is_drop_in(name: str) -> bool:
    return name.endswith(".json") and not name.startswith(".")


def project_root(env: Env) -> str:
    """The folder that trust belongs to: the main checkout, or else the working folder."""
    checkout = git.root(env, env.cwd)
    return (git.main_checkout(env, checkout) or checkout) if checkout else env.cwd


def local_files(env: Env) -> list[str]:
    root = project_root(env)
    is_read = root != env.real(env.home) and env.platform != "win32" and _is_ours(env, root)
    return [os.path.join(folder, ".claude", LOCAL) for folder in dict.fromkeys([env.cwd, root if is_read else env.cwd])]


def _is_ours(env: Env, root: str) -> bool:
    found = (env.files.status(os.path.join(root, name)) for name in ("", ".git", ".claude"))
    return all(status.owner in (None, os.geteuid()) for status in found if status)


def configured(env: Env) -> bool:
    paths = [os.path.join(personal_folder(env), SHARED), os.path.join(env.cwd, ".claude", SHARED), *local_files(env)]
    paths += [os.path.join(project_root(env), ".claude", SHARED), *managed_files(env)]
    return any(map(env.exists, paths))


def target(env: Env, layer: Scope | None) -> PlacedFile:
    if layer == Scope.PROJECT:
        return PlacedFile(layer, os.path.join(env.cwd, ".claude", SHARED))
    if layer == Scope.LOCAL:
        return PlacedFile(layer, local_files(env)[-1])
    is_managed = layer is Scope.MANAGED
    return PlacedFile(Scope.MANAGED, managed_files(env)[0]) if is_managed else PlacedFile(Scope.USER, user_file(env))


def groups(files: list[PlacedFile]) -> Iterable[list[PlacedFile]]:
    """The files that Claude Code would merge: those of one folder, and drop-ins with their managed file."""
    by_folder: dict[object, list[PlacedFile]] = {}
    for layer, path in files:
        folder, name = os.path.split(path)
        is_usual = name in (SHARED, LOCAL, MANAGED) or folder.endswith(DROP_INS)
        owner = folder.removesuffix(os.sep + DROP_INS) if is_usual else path
        by_folder.setdefault(owner, []).append(PlacedFile(layer, path))
    return by_folder.values()


def profiles(env: Env) -> list[str]:
    return []
