"""Where Codex keeps its files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import pairwise

from cfgctl.core import git
from cfgctl.core.env import Env, ancestors, descent
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import Refused

CONFIG = "config.toml"
SAMPLES = (CONFIG, "x.toml", "x.rules", "skills/x/SKILL.md")
PROFILE_ENDING = ".config.toml"
SYSTEM_FILES = {"system": CONFIG, "managed": "managed_config.toml", "requirements": "requirements.toml"}


def home(env: Env) -> str:
    chosen = env.variables.get("CODEX_HOME")
    return env.real(env.absolute(chosen)) if chosen else os.path.join(env.home, ".codex")


def home_is_missing(env: Env) -> bool:
    return bool(env.variables.get("CODEX_HOME")) and not env.is_folder(home(env))


def system(env: Env) -> str:
    if env.platform == "win32":
        return env.system(os.path.join(env.variables.get("PROGRAMDATA", r"C:\ProgramData"), "OpenAI", "Codex"))
    return env.system("/etc/codex")


def profile_file(env: Env, name: str) -> str:
    return os.path.join(home(env), name + PROFILE_ENDING)


def profiles(env: Env) -> list[str]:
    return [name.removesuffix(PROFILE_ENDING) for name in env.names(home(env)) if name.endswith(PROFILE_ENDING)]


def configured(env: Env) -> bool:
    folders = descent(git.root(env, env.cwd) or env.cwd, env.cwd)
    paths = [os.path.join(home(env), CONFIG), *(os.path.join(system(env), name) for name in SYSTEM_FILES.values())]
    paths += [os.path.join(folder, ".codex", CONFIG) for folder in folders]
    return any(map(env.exists, paths)) or bool(profiles(env))


def target(env: Env, layer: str | None) -> tuple[str, str]:
    """The layer and file that a write goes to."""
    from cfgctl.programs.codex import launch

    profile = launch.profile(env.args)
    layer = layer or ("profile" if profile else "user")
    if layer == "profile":
        if not profile or not launch.is_profile_name(profile):
            raise Refused("the profile layer needs --profile NAME", "A name has letters, digits, - and _.")
        return layer, profile_file(env, profile)
    if layer == "project":
        folders = descent(git.root(env, env.cwd, needs_head=True) or env.cwd, env.cwd)
        files = [os.path.join(folder, ".codex", CONFIG) for folder in folders]
        return layer, next(filter(env.exists, reversed(files)), files[0])
    return layer, os.path.join(home(env), CONFIG) if layer == "user" else os.path.join(system(env), SYSTEM_FILES[layer])


def classify(env: Env, path: str) -> tuple[str, str] | None:
    """The kind and layer of a file, going by its path."""
    folder, _, name = path.rpartition(os.sep)
    if name in ("AGENTS.md", "AGENTS.override.md"):
        return "instructions", "project"
    lowered = path.lower()
    if lowered.endswith(os.sep + "skill.md"):
        pairs = set(pairwise(folder.split(os.sep)))
        return ("skills", "project") if pairs & {(".agents", "skills"), (".codex", "skills")} else None
    if "codex" not in lowered and not (env.variables.get("CODEX_HOME") and path.startswith(home(env))):
        return None
    parts = folder.split(os.sep)
    layer = _layer_of(env, folder)
    if layer and name == CONFIG:
        return "config", layer
    if layer and name == "hooks.json":
        return "hooks", layer
    if layer == "system" and name in SYSTEM_FILES.values():
        return "config", name.partition(".")[0].removesuffix("_config")
    if layer and layer != "system" and name.endswith(PROFILE_ENDING):
        return "config", "profile"
    if layer and name.lower() in ("settings.json", "settings.local.json", "config.json", "config.yaml", "config.yml"):
        return "stray", layer
    if parts[-1].lower() == ".codex" and name.lower() in (CONFIG, "settings.json"):
        return "stray", "project"
    for index in range(len(parts) - 1, 0, -1):
        owner = _layer_of(env, os.sep.join(parts[:index])) if parts[index] in ("rules", "agents") else None
        if owner and name.endswith(".rules" if parts[index] == "rules" else ".toml"):
            return parts[index], owner
    return None


def _layer_of(env: Env, folder: str) -> str | None:
    above, name = os.path.split(folder)
    if folder == home(env):
        return "user"
    if (os.path.basename(above), name) in (("etc", "codex"), ("OpenAI", "Codex")):
        return "system"
    return "project" if name == ".codex" else None


def groups(files: list[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    """The files that Codex would merge: a project's with those above it, and others with their neighbours."""
    given = {path: layer for layer, path in files}
    for layer, path in files:
        folder = os.path.dirname(path)
        if layer == "project" and os.path.basename(folder) == ".codex":
            near = [os.path.join(step, ".codex", CONFIG) for step in reversed(list(ancestors(os.path.dirname(folder))))]
        else:
            near = [os.path.join(folder, name) for name in ([CONFIG] if layer == "profile" else SYSTEM_FILES.values())]
        others = [
            other
            for other in near
            if other in given and other != path and (given[other] != layer or layer == "project")
        ]
        yield [(given[other], other) for other in (*others, path)]


def layer_folders(stack: Stack) -> list[tuple[Layer, str]]:
    """The folders in which Codex also looks for rules, hooks and agents, lowest first."""
    return [(layer, os.path.dirname(layer.path)) for layer in stack.named("system", "user", "project") if layer.path]
