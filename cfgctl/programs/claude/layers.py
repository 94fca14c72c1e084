"""Claude Code's layers, lowest first, and the order in which it works on them."""

from __future__ import annotations

import os

from cfgctl.core.env import Env
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.programs.claude import (
    JSON,
    PROGRAM,
    admission,
    costs,
    effort,
    models,
    places,
    project_limits,
    reading,
    rewriting,
    runtime,
    sandbox_lists,
    strictest,
)
from cfgctl.programs.claude.launch import SOURCES, Launch
from cfgctl.programs.claude.state import State

_ORDER = (*SOURCES, "cli", "managed")


def load(env: Env) -> Stack:
    stack = Stack(PROGRAM, env, strictest.merging)
    launch = Launch(stack)
    sources = launch.sources()
    user, project = places.user_file(env), os.path.join(env.cwd, ".claude", places.SHARED)
    files = [("user", user), ("project", project), *(("local", path) for path in places.local_files(env))]
    if env.real(user) == env.real(project):
        del files[1 if "user" in sources else 0]
    stack.layers = [Layer(name, env.document(path, JSON)) for name, path in files]
    for layer in stack.layers:
        if layer.name not in sources and layer.state == "active":
            layer.switch_off("disabled", "--setting-sources leaves this layer out")
    stack.layers += launch.settings()
    stack.layers += [Layer("managed", env.document(path, JSON)) for path in places.managed_files(env)]
    return _settle(stack, launch)


def load_files(env: Env, files: list[tuple[str, str]]) -> Stack:
    """Only these (layer, path) files, as if trusted."""
    stack = Stack(PROGRAM, env, strictest.merging)
    ordered = sorted(files, key=lambda file: (_ORDER.index(file[0]), places.DROP_INS in file[1], file[1]))
    stack.layers = [Layer(name, env.document(path, JSON)) for name, path in ordered]
    return _settle(stack, Launch(stack))


def _settle(stack: Stack, launch: Launch) -> Stack:
    for layer in stack.layers:
        if layer.state == "active":
            reading.prepare(stack, layer)
    sandbox_lists.drop_settled_questions(stack)
    if len(stack.layers) > 1:
        strictest.apply(stack)
    state = stack.facts["state"] = State(stack.env)
    stack.facts["launch"] = launch.given
    stack.findings += [state.fault] if state.fault else []
    if state.top.get("env"):
        legacy = {name: rewriting.as_javascript_string(value) for name, value in state.top["env"].items()}
        stack.layers.insert(0, Layer("user", data={"env": legacy}, source="~/.claude.json"))
    runtime.wait_for_trust(stack, state)
    variables = runtime.variable_layers(stack)
    # Flags outrank variables, except for the effort.
    above = [layer for layer in variables if "effortLevel" in layer.data]
    stack.layers += [layer for layer in variables if layer not in above] + launch.dedicated() + above
    runtime.apply_locks(stack)
    project_limits.apply(stack)
    models.limit(stack)
    effort.settle(stack)
    admission.check(stack)
    for finding in stack.findings:
        if finding.fatal:
            finding.cost = costs.NO_START
    return stack
