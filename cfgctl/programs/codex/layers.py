"""Codex's layers, lowest first, and the order in which it works on them."""

from __future__ import annotations

import os

from cfgctl import keys
from cfgctl.core import git
from cfgctl.core.document import Document
from cfgctl.core.env import Env, descent, inside
from cfgctl.core.findings import Finding, Origin, unreadable
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Fault
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key
from cfgctl.programs.codex import PROGRAM, TOML, meaning, places, reading, startup, trust
from cfgctl.programs.codex.launch import Launch
from cfgctl.programs.codex.requirements import Requirements

_ORDER = ("system", "user", "profile", "project", "cli", "managed")
_HOOKS = ("hooks",)


class _InWorktree(Layer):
    """A project file in a linked worktree, whose hooks are those of its twin in the main checkout."""

    twin: Document
    _has_twins_hooks = False

    def origin(self, key: Key = ()) -> Origin:
        if self._has_twins_hooks and key[:1] == _HOOKS:
            return Origin(self.name, self.twin, key)
        return super().origin(key)

    def swap_hooks(self, stack: Stack) -> list[Fault]:
        """Call this on a prepared layer: its own hooks count when Codex resolves its paths."""
        self.withdraw(_HOOKS, "ignored", "a linked worktree takes its hooks from the main checkout")
        self._has_twins_hooks = True
        twin = Layer(self.name, self.twin, {name: self.twin.data[name] for name in _HOOKS if name in self.twin.data})
        faults = reading.prepare(stack, twin)
        if twin.data:
            self.put(_HOOKS, twin.get(_HOOKS))
        return faults


def load(env: Env) -> Stack:
    stack = Stack(PROGRAM, env)
    launch = Launch(stack)
    if launch.given.get("cd"):
        # Unlike its working folder, Codex takes this path as it is spelt, links and all.
        stack.env = env = env.but(cwd=env.absolute(launch.given["cd"] or ""))
    if places.home_is_missing(env):
        message = f"CODEX_HOME is not an existing folder: {places.home(env)}"
        stack.findings.append(Finding("fatal", "bad-flag", Origin("env", source="$CODEX_HOME"), message))

    def file(name: str, path: str) -> Layer:
        return Layer(name, env.document(path, TOML))

    system = {name: file(name, os.path.join(places.system(env), base)) for name, base in places.SYSTEM_FILES.items()}
    user = file("user", os.path.join(places.home(env), places.CONFIG))
    if "ignore_user_config" in launch.given:
        user.switch_off("disabled", "--ignore-user-config is given")
    below = [system["system"], user]
    if launch.profile:
        below.append(file("profile", places.profile_file(env, launch.profile)))
        if keys.dig(user.data, ("profiles", launch.profile)) is not MISSING:
            message = f"--profile {launch.profile} is refused while [profiles.{launch.profile}] is in this file"
            stack.findings.append(Finding("fatal", "conflict", user.origin(("profiles", launch.profile)), message))
    above = launch.session
    if env.platform != "win32":
        above.append(system["managed"])
    # Root markers and trust come from every layer but the project's own, which can never trust itself.
    stack.layers = below + above
    alone = {layer: reading.prepare(stack, layer) for layer in stack.layers if layer.state != "disabled"}
    stack.facts.update(launch=launch.given, trusting="trust" in launch.given)
    startup.check_project_search(stack)
    projects = _project_layers(stack)
    alone |= {layer: reading.prepare(stack, layer) for layer in projects if layer.state != "disabled"}
    for layer in projects:
        if isinstance(layer, _InWorktree):
            alone[layer] += layer.swap_hooks(stack)
    stack.layers = below + projects + above
    return _settle(stack, alone, launch, system["requirements"])


def load_files(env: Env, files: list[tuple[str, str]]) -> Stack:
    """Only these (layer, path) files, as if trusted."""
    stack = Stack(PROGRAM, env)
    layers = [Layer(name, env.document(path, TOML)) for name, path in files]
    stack.layers = sorted(
        (layer for layer in layers if layer.name in _ORDER), key=lambda layer: _ORDER.index(layer.name)
    )
    stack.facts.update(launch={}, trusting=True)
    alone = {layer: reading.prepare(stack, layer) for layer in stack.layers}
    limits = next((layer for layer in layers if layer.name == "requirements"), Layer("requirements"))
    return _settle(stack, alone, Launch(stack), limits)


def _project_layers(stack: Stack) -> list[Layer]:
    env = stack.env
    markers = stack.facts["markers"] = keys.typed(stack.value(("project_root_markers",), [".git"]), (), list)
    root = stack.facts["root"] = trust.project_root(env, markers)
    trust_root = stack.facts["trust_root"] = trust.git_trust_root(env)
    checkout = git.root(env, env.cwd, needs_head=True) if trust_root else None
    worktree = checkout if checkout != trust_root else None
    if worktree:
        stack.notes[_HOOKS] = "In a linked worktree the main checkout gives the hooks, which the files command lists."
    layers = []
    for folder in descent(root, env.cwd):
        dot = os.path.join(folder, ".codex")
        if not env.is_folder(dot) or env.real(dot) == env.real(places.home(env)):
            continue
        layer = Layer("project", env.document(os.path.join(dot, places.CONFIG), TOML))
        level, entry = trust.level(stack, folder, root, trust_root)
        if level != "trusted" and not env.trust_all and (level or not stack.facts["trusting"]):
            why = "the project is marked untrusted" if level else "the project is not trusted"
            if layer.document and _cannot_be_read(layer.document):
                stack.findings.append(unreadable("fatal", layer.name, layer.document))
            layer.switch_off("disabled", why, trust.command_to_trust(stack, entry[1] if level else trust_root or root))
        elif worktree and trust_root and inside(folder, worktree):
            layer = _InWorktree("project", layer.document)
            layer.twin = env.document(os.path.join(trust_root, os.path.relpath(dot, worktree), places.CONFIG), TOML)
        layers.append(layer)
    return layers


def _cannot_be_read(document: Document) -> bool:
    """Codex reads an untrusted project's file as text too, and forgives only what is in the text."""
    if not document.problem or document.raw is None:
        return bool(document.problem and document.problem.code == "unreadable-file")
    return document.raw.decode(errors="replace").encode() != document.raw


def _settle(stack: Stack, alone: dict[Layer, list[Fault]], launch: Launch, limits: Layer) -> Stack:
    reading.reconcile(stack)
    startup.check_shapes(stack, alone)
    if "strict" in launch.given:
        startup.check_strictly(stack, alone)
    stack.layers += launch.dedicated
    if "oss" in launch.given:
        provider = launch.given.get("local_provider") or stack.value(("oss_provider",), None)
        stack.layers.append(Layer("cli", data={"model_provider": provider} if provider else {}, source="--oss"))
    stack.layers.append(limits)
    requirements = Requirements(stack, limits)
    meaning.resolve_aliases(stack)
    requirements.force_values()
    meaning.choose_sandbox(stack)
    startup.check_meaning(stack)
    for layer in stack.layers:
        layer.withdraw(("profiles",), "ignored", "Codex reads profiles from NAME.config.toml files, not from tables")
    if not stack.env.only_checking or requirements.data:
        meaning.add_defaults(stack)
    requirements.limit_values()
    meaning.imply_features(stack)
    meaning.disable_enterprise_servers(stack)
    startup.check_features(stack)
    if (mode := stack.value(meaning.SANDBOX, "workspace-write")) != "workspace-write":
        stack.dormant["sandbox_workspace_write",] = f"it is for the workspace-write sandbox, and the sandbox is {mode}"
    for finding in stack.findings:
        if finding.fatal:
            finding.cost = "Codex does not start"
    return stack
