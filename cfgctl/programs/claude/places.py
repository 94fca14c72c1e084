"""Where Claude Code keeps its files."""

from __future__ import annotations

import os
from collections.abc import Iterable

from cfgctl import keys
from cfgctl.core import git
from cfgctl.core.env import Env
from cfgctl.programs.claude import JSON

SHARED, LOCAL, MANAGED = "settings.json", "settings.local.json", "managed-settings.json"
DROP_INS = "managed-settings.d"
SAMPLES = (SHARED, "x.json")
_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


def config_folder(env: Env) -> str:
    chosen = env.variables.get("CLAUDE_CONFIG_DIR")
    return env.absolute(chosen) if chosen else os.path.join(env.home, ".claude")


def user_file(env: Env) -> str:
    """The user file can send Claude Code elsewhere, through its own env block."""
    first = os.path.join(config_folder(env), SHARED)
    elsewhere = keys.typed(env.document(first, JSON).data, ("env", "CLAUDE_CONFIG_DIR"), str)
    return os.path.join(env.absolute(elsewhere), SHARED) if elsewhere else first


def state_file(env: Env) -> str:
    return os.path.join(config_folder(env) if env.variables.get("CLAUDE_CONFIG_DIR") else env.home, ".claude.json")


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
    found = (env.status(os.path.join(root, name)) for name in ("", ".git", ".claude"))
    return all(status.st_uid == os.geteuid() for status in found if status)


def configured(env: Env) -> bool:
    paths = [os.path.join(config_folder(env), SHARED), os.path.join(env.cwd, ".claude", SHARED), *local_files(env)]
    paths += [os.path.join(project_root(env), ".claude", SHARED), *managed_files(env)]
    return any(map(env.exists, paths))


def target(env: Env, layer: str | None) -> tuple[str, str]:
    """The layer and file that a write goes to."""
    if layer == "project":
        return layer, os.path.join(env.cwd, ".claude", SHARED)
    if layer == "local":
        return layer, local_files(env)[-1]
    return (layer, managed_files(env)[0]) if layer == "managed" else ("user", user_file(env))


def groups(files: list[tuple[str, str]]) -> Iterable[list[tuple[str, str]]]:
    """The files that Claude Code would merge: those of one folder, and drop-ins with their managed file."""
    by_folder: dict[object, list[tuple[str, str]]] = {}
    for layer, path in files:
        folder, name = os.path.split(path)
        is_usual = name in (SHARED, LOCAL, MANAGED) or folder.endswith(DROP_INS)
        by_folder.setdefault(folder.removesuffix(os.sep + DROP_INS) if is_usual else path, []).append((layer, path))
    return by_folder.values()


def classify(env: Env, path: str) -> tuple[str, str] | None:
    """The kind and layer of a file, going by its path."""
    folder, _, name = path.rpartition(os.sep)
    if not name.lower().endswith(".json"):
        return None
    owner = folder.rpartition(os.sep)[2]
    if name in (".mcp.json", "managed-mcp.json"):
        return ("stray" if owner == ".claude" else "mcp"), "project" if name == ".mcp.json" else "managed"
    if name == MANAGED or (owner == DROP_INS and is_drop_in(name)):
        return ("stray" if owner == ".claude" else "config"), "managed"
    if name == SHARED and folder == config_folder(env):
        return "config", "user"
    if owner == ".claude" and name in (SHARED, LOCAL):
        return "config", "project" if name == SHARED else "local"
    if owner.lower() == ".claude" and name.lower() in (SHARED, LOCAL, "mcp.json"):
        return "stray", "project"
    return None
