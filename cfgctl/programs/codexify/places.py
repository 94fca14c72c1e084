"""Where Codexify keeps its one file."""

import os

from cfgctl.model import PlacedFile, Scope
from cfgctl.programs.codexify import launch
from cfgctl.system import Env

PROJECT_FOLDER, HOME_VARIABLE = ".codexify", ""
NAME = "codexify.config.json"


def user_file(env: Env) -> str:
    return os.path.join(env.home, ".codexify", NAME)


def old_file(env: Env) -> str:
    """The file of Codex Free, as the product used to be called."""
    return os.path.join(env.home, ".codex-free", "codex.config.json")


def chosen_file(env: Env) -> str:
    """The first match wins, even if that file is missing."""
    chosen = launch.config(env.args) or env.variables.get("CODEXIFY_CONFIG")
    return env.absolute(chosen) if chosen else user_file(env)


def configured(env: Env) -> bool:
    return env.exists(chosen_file(env))


def target(env: Env, layer: Scope | None) -> PlacedFile:
    return PlacedFile(Scope.USER, chosen_file(env))


def personal_folder(env: Env) -> str:
    return os.path.dirname(user_file(env))


def profiles(env: Env) -> list[str]:
    return []


def groups(files: list[PlacedFile]) -> list[list[PlacedFile]]:
    return [[file] for file in files]
