"""Where Codex keeps its files."""

import os
from collections.abc import Iterator

from cfgctl.model import PlacedFile, Refused, Scope, keys
from cfgctl.programs.codex.facts import CodexStack
from cfgctl.programs.codex.settings import launch
from cfgctl.resolve import Layer
from cfgctl.system import Env, ancestors, descent, git

CONFIG = "config.toml"
PROJECT_FOLDER, HOME_VARIABLE = ".codex", "CODEX_HOME"
MERGED_LAYERS = (Scope.SYSTEM, Scope.USER, Scope.PROFILE, Scope.PROJECT, Scope.CLI, Scope.MANAGED)  # lowest first
PROFILE_ENDING = ".config.toml"
SYSTEM_FILES = {Scope.SYSTEM: CONFIG, Scope.MANAGED: "managed_config.toml", Scope.REQUIREMENTS: "requirements.toml"}


def personal_folder(env: Env) -> str:
    chosen = env.variables.get("CODEX_HOME")
    return env.real(env.absolute(chosen)) if chosen else os.path.join(env.home, ".codex")


def home_is_missing(env: Env) -> bool:
    return bool(env.variables.get("CODEX_HOME")) and not env.is_folder(personal_folder(env))


def system(env: Env) -> str:
    if env.platform == "win32":
        return env.system(os.path.join(env.variables.get("PROGRAMDATA", r"C:\ProgramData"), "OpenAI", "Codex"))
    return env.system("/etc/codex")


def profile_file(env: Env, name: str) -> str:
    return os.path.join(personal_folder(env), name + PROFILE_ENDING)


def profiles(env: Env) -> list[str]:
    names = env.names(personal_folder(env))
    return [name.removesuffix(PROFILE_ENDING) for name in names if name.endswith(PROFILE_ENDING)]


def configured(env: Env) -> bool:
    folders = descent(git.root(env, env.cwd) or env.cwd, env.cwd)
    paths = [target(env, layer).path for layer in (Scope.USER, *SYSTEM_FILES)]
    paths += [os.path.join(folder, ".codex", CONFIG) for folder in folders]
    return any(map(env.exists, paths)) or bool(profiles(env))


def target(env: Env, layer: Scope | None) -> PlacedFile:
    profile = launch.profile(env.args)
    layer = layer or (Scope.PROFILE if profile else Scope.USER)
    if layer == Scope.PROFILE:
        if not profile or not keys.is_bare(profile):
            raise Refused("the profile layer needs --profile NAME", "A name has letters, digits, - and _.")
        return PlacedFile(layer, profile_file(env, profile))
    if layer == Scope.PROJECT:
        folders = descent(git.root(env, env.cwd, needs_head=True) or env.cwd, env.cwd)
        files = [os.path.join(folder, ".codex", CONFIG) for folder in folders]
        return PlacedFile(layer, next(filter(env.exists, reversed(files)), files[0]))
    folder = personal_folder(env) if layer == Scope.USER else system(env)
    return PlacedFile(layer, os.path.join(folder, SYSTEM_FILES.get(layer, CONFIG)))


def groups(files: list[PlacedFile]) -> Iterator[list[PlacedFile]]:
    """The files that Codex would merge: a project's with those above it, and others with their neighbours."""
    given = {path: layer for layer, path in files}
    for layer, path in files:
        folder = os.path.dirname(path)
        if layer == Scope.PROJECT and os.path.basename(folder) == ".codex":
            near = [os.path.join(step, ".codex", CONFIG) for step in reversed(list(ancestors(os.path.dirname(folder))))]
        else:
            names = [CONFIG] if layer == Scope.PROFILE else SYSTEM_FILES.values()
            near = [os.path.join(folder, name) for name in names]
        neighbours = (other for other in near if other in given and other != path)
        others = [other for other in neighbours if given[other] != layer or layer == Scope.PROJECT]
        yield [PlacedFile(given[other], other) for other in (*others, path)]


def layer_folders(stack: CodexStack) -> list[tuple[Layer, str]]:
    """The folders in which Codex also looks for rules, hooks and agents, lowest first."""
    layers = stack.named(Scope.SYSTEM, Scope.USER, Scope.PROJECT)
    return [(layer, os.path.dirname(layer.path)) for layer in layers if layer.path]
