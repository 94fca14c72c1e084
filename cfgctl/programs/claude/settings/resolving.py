"""Claude Code's layers, lowest first, and the order in which it works on them."""

import os
from collections.abc import Sequence

from cfgctl.model import LayerState, PlacedFile, Scope
from cfgctl.programs.claude import JSON, PROGRAM, places
from cfgctl.programs.claude.facts import ClaudeBuilder, ClaudeFacts, ClaudeResolution
from cfgctl.programs.claude.settings import (
    effort,
    models,
    project_limits,
    reading,
    rewriting,
    runtime,
    sandbox_lists,
    startup_refusals,
    strictest,
)
from cfgctl.programs.claude.settings.launch import SOURCES, Launch
from cfgctl.programs.claude.state import StateFile
from cfgctl.resolve import Builder, Draft
from cfgctl.system import Env

_ORDER = (*SOURCES, Scope.CLI, Scope.MANAGED)


def resolve(env: Env) -> ClaudeResolution:
    stack = Builder(PROGRAM, env, ClaudeFacts(StateFile(env)), strictest.merging)
    launch = Launch(stack)
    sources = launch.sources
    user, project = places.user_file(env), os.path.join(env.cwd, ".claude", places.SHARED)
    files = [(Scope.USER, user), (Scope.PROJECT, project), *((Scope.LOCAL, path) for path in places.local_files(env))]
    if env.real(user) == env.real(project):
        del files[1 if Scope.USER in sources else 0]
    stack.layers = [Draft(name, env.document(path, JSON)) for name, path in files]
    for layer in stack.layers:
        if layer.name not in sources and layer.state == LayerState.ACTIVE:
            layer.switch_off(LayerState.DISABLED, "--setting-sources leaves this layer out")
    stack.layers += launch.settings()
    stack.layers += [Draft(Scope.MANAGED, env.document(path, JSON)) for path in places.managed_files(env)]
    return _finish(stack, launch)


def resolve_files(env: Env, files: Sequence[PlacedFile]) -> ClaudeResolution:
    stack = Builder(PROGRAM, env, ClaudeFacts(StateFile(env)), strictest.merging)
    ordered = sorted(files, key=lambda file: (_ORDER.index(file[0]), places.DROP_INS in file[1], file[1]))
    stack.layers = [Draft(name, env.document(path, JSON)) for name, path in ordered]
    return _finish(stack, Launch(stack))


def _finish(stack: ClaudeBuilder, launch: Launch) -> ClaudeResolution:
    stack.facts = stack.facts._replace(
        sources=launch.sources,
        is_bare="bare" in launch.given,
        is_safe_mode="safe_mode" in launch.given,
        has_no_slash_commands="no_slash_commands" in launch.given,
        added_folders=launch.given.get("folders", ()),
        plugin_folders=launch.given.get("plugins", ()),
        given_servers=launch.given.get("mcp", ()),
        only_given_servers="only_given_mcp" in launch.given,
    )
    _read(stack)
    _add_variables_and_flags(stack, launch)
    _constrain(stack)
    return stack.freeze()


def _read(stack: ClaudeBuilder) -> None:
    """Phase 1. Each file is checked alone, so only what is left of it takes part in the special merges."""
    for layer in stack.layers:
        if layer.state == LayerState.ACTIVE:
            reading.prepare(stack, layer)
    sandbox_lists.drop_settled_questions(stack)
    if len(stack.layers) > 1:
        strictest.apply(stack)


def _add_variables_and_flags(stack: ClaudeBuilder, launch: Launch) -> None:
    """Phase 2. Variables can come from the files' merged env block, and outrank every file."""
    state = stack.facts.state
    stack.findings += [state.fault] if state.fault else []
    if state.top.get("env"):
        legacy = {name: rewriting.as_javascript_string(value) for name, value in state.top["env"].items()}
        stack.layers.insert(0, Draft(Scope.USER, data={"env": legacy}, source="~/.claude.json"))
    runtime.wait_for_trust(stack)
    variables = runtime.variable_layers(stack)
    # Flags outrank variables, except for the effort.
    above = [layer for layer in variables if "effortLevel" in layer.data]
    stack.layers += [layer for layer in variables if layer not in above] + launch.dedicated() + above


def _constrain(stack: ClaudeBuilder) -> None:
    """Phase 3. Locks bind flags too. The effort depends on the model, so it is settled after the model."""
    runtime.apply_locks(stack)
    project_limits.apply(stack)
    models.limit(stack)
    effort.settle(stack)
    startup_refusals.check(stack)
