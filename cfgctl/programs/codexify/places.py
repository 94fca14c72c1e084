"""Where Codexify keeps its one file."""

from __future__ import annotations

import os

from cfgctl.core.env import Env

NAME = "codexify.config.json"


def user_file(env: Env) -> str:
    return os.path.join(env.home, ".codexify", NAME)


def old_file(env: Env) -> str:
    """The file of Codex Free, as the product used to be called."""
    return os.path.join(env.home, ".codex-free", "codex.config.json")


def chosen_file(env: Env) -> str:
    """The first match wins, even if that file is missing."""
    from cfgctl.programs.codexify import launch

    chosen = launch.config(env.args) or env.variables.get("CODEXIFY_CONFIG")
    return env.absolute(chosen) if chosen else user_file(env)


def configured(env: Env) -> bool:
    is_default = not env.args and not env.variables.get("CODEXIFY_CONFIG")
    return env.exists(user_file(env) if is_default else chosen_file(env))


def target(env: Env, layer: str | None) -> tuple[str, str]:
    return "user", chosen_file(env)


def classify(env: Env, path: str) -> tuple[str, str] | None:
    if path.endswith(os.sep + os.path.join(".codex-free", "codex.config.json")):
        return "stray", "user"
    return ("config", "user") if os.path.basename(path) == NAME else None
