"""From what is written to what Codexify obeys: trimmed text, resolved paths, computed defaults."""

import os
import re
from collections.abc import Callable
from typing import Any

from cfgctl.model import Code, Key, Scope, keys
from cfgctl.programs.codexify import inheritance
from cfgctl.programs.codexify.startup_refusals import CLONES, TUNNEL, WORK
from cfgctl.resolve import Builder, Draft

_BLANK_IS_UNSET: tuple[Key, ...] = (WORK, CLONES, ("codexMcp", "cliPath"), (*TUNNEL, "organizationId"))
_FROM_CWD: tuple[Key, ...] = (("worktrees", "root"), ("audit", "logFile"), (*TUNNEL, "clientPath"))
_SKILL_FOLDERS = (".agents", ".codex", ".claude")


def _rewrite(stack: Builder[None], key: Key, kind: type, change: Callable[[Any], Any]) -> None:
    for layer in stack.layers:
        if type(value := layer.get(key)) is kind:
            layer.put(key, change(value))


def normalise(stack: Builder[None]) -> None:
    env = stack.env
    for key in _BLANK_IS_UNSET:
        _rewrite(stack, key, str, str.strip)
        for layer in stack.layers:
            if layer.get(key) == "":
                layer.ignore(key, "a blank value counts as unset")
    for layer in stack.named(Scope.CLI):
        if isinstance(layer.get(WORK), str):
            layer.put(WORK, env.absolute(layer.get(WORK)))
    for key in _FROM_CWD:
        _rewrite(stack, key, str, env.absolute)
    work = stack.typed(WORK, str)
    settle = os.path.normpath if env.isolated else env.real
    _rewrite(stack, CLONES, str, lambda path: settle(os.path.join(work or env.cwd, path)))
    _rewrite(stack, ("skills", "dirs"), list, lambda paths: [env.absolute(str(path), work) for path in paths])
    _rewrite(stack, ("codexMcp", "cliPath"), str, lambda path: env.absolute(path) if "/" in path else path)
    _rewrite(
        stack, (*TUNNEL, "apiKeyRef"), str, lambda ref: f"file:{env.absolute(ref[5:])}" if ref[:5] == "file:" else ref
    )
    _rewrite(stack, ("worktrees", "keepCount"), int, lambda count: count or 1)
    for table in ("toolLogging", "audit"):
        _rewrite(stack, (table, "redactEnv"), list, lambda names: sorted(set(map(str, names))))


def variable_layers(stack: Builder[None]) -> list[Draft]:
    """Variables only fill in for keys that are not set."""
    layers = []
    for variable, key in (("CODEX_CLI_PATH", ("codexMcp", "cliPath")), ("SHELL", ("exec", "defaultShell"))):
        if stack.env.variables.get(variable) and not stack.env.isolated:
            layers.append(Draft(Scope.ENV, data=keys.nest(key, stack.env.variables[variable]), source=f"${variable}"))
    return layers


def add_defaults(stack: Builder[None]) -> None:
    env, work = stack.env, stack.typed(WORK, str)
    has_skill_folders = bool(stack.offers(("skills", "dirs")))
    stack.fill_defaults()
    defaults = stack.layers[0]
    defaults.put(("worktrees", "root"), os.path.join(inheritance.codex_home(env), "worktrees"))
    defaults.put(("exec", "defaultShell"), "powershell.exe" if env.platform == "win32" else "/bin/sh")
    defaults.put(("skills", "dirs"), [os.path.join(env.home, folder, "skills") for folder in _SKILL_FOLDERS])
    defaults.put(("skills", "includePlugins"), not has_skill_folders)
    if work:
        defaults.put(CLONES, os.path.normpath(work) if env.isolated else env.real(work))
        defaults.put(("memory", "dir"), os.path.join(env.home, ".codexify", "projects", _memory_name(work)))
    for name, server in stack.typed(("mcpServers",), dict).items():
        key = ("mcpServers", name)
        if isinstance(server, dict):
            is_imported = any(layer.name == Scope.CODEX for layer, _ in stack.offers(key))
            defaults.put((*key, "mode"), "catalog" if is_imported else "direct")
    if stack.offers(TUNNEL):
        holder = stack.winner(TUNNEL) or defaults
        for layer in stack.layers[1:]:
            layer.ignore(("allowedHosts",), "the tunnel accepts only this machine", code=Code.IGNORED_KEY)
        holder.put(("allowedHosts",), ["127.0.0.1", "localhost", "::1"], written_as=TUNNEL)


def _memory_name(work: str) -> str:
    from hashlib import sha256

    path = os.path.normpath(work)
    name = re.sub("[^A-Za-z0-9._-]", "-", os.path.basename(path)) or "project"
    return f"{name}-{sha256(path.encode('utf-8', 'replace')).hexdigest()[:12]}"
