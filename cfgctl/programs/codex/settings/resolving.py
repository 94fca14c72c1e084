"""Codex's layers, lowest first, and the order in which it works on them."""

import os
from collections.abc import Sequence
from dataclasses import replace

from cfgctl.catalog import Fault
from cfgctl.formats import Document
from cfgctl.model import MISSING, Code, Key, LayerState, PlacedFile, Scope, Severity, keys
from cfgctl.programs.codex import PROGRAM, TOML, places, trust
from cfgctl.programs.codex.facts import CodexBuilder, CodexFacts, CodexResolution
from cfgctl.programs.codex.settings import derived_values, reading, startup_refusals
from cfgctl.programs.codex.settings.launch import Launch
from cfgctl.programs.codex.settings.requirements import Requirements
from cfgctl.resolve import Builder, Draft, Origin, unreadable
from cfgctl.system import Env, descent, git, inside

_HOOKS = ("hooks",)
_FaultsAlone = dict[Draft, list[Fault]]  # the faults that each layer has when taken alone


class _InWorktree(Draft):
    """A project file in a linked worktree, whose hooks are those of its twin in the main checkout."""

    twin: Document
    _has_twins_hooks = False

    def origin(self, key: Key = ()) -> Origin:
        if self._has_twins_hooks and key[:1] == _HOOKS:
            return Origin(self.name, self.twin, key)
        return super().origin(key)

    def swap_hooks(self, stack: CodexBuilder) -> list[Fault]:
        """Call this on a prepared layer: its own hooks count when Codex resolves its paths."""
        self.ignore(_HOOKS, "a linked worktree takes its hooks from the main checkout")
        self._has_twins_hooks = True
        twin = Draft(self.name, self.twin, {name: self.twin.data[name] for name in _HOOKS if name in self.twin.data})
        faults = reading.prepare(stack, twin)
        if twin.data:
            self.put(_HOOKS, twin.get(_HOOKS))
        return faults


def resolve(env: Env) -> CodexResolution:
    stack = Builder(PROGRAM, env, CodexFacts(env.cwd))
    launch = Launch(stack)
    if folder := launch.given.get("cd"):
        # Unlike its working folder, Codex takes this path as it is spelt, links and all.
        stack.env = env = replace(env, cwd=env.absolute(folder))
    if places.home_is_missing(env):
        message = f"CODEX_HOME is not an existing folder: {places.personal_folder(env)}"
        stack.refuse(Code.BAD_FLAG, Origin(Scope.ENV, source="$CODEX_HOME"), message)
    return _finish(stack, _read(stack, launch), launch, _system_file(env, Scope.REQUIREMENTS))


def resolve_files(env: Env, files: Sequence[PlacedFile]) -> CodexResolution:
    stack = Builder(PROGRAM, env, CodexFacts(env.cwd, trusts_by_flag=True))
    layers = [Draft(name, env.document(path, TOML)) for name, path in files]
    stack.layers = [layer for name in places.MERGED_LAYERS for layer in layers if layer.name is name]
    alone = {layer: reading.prepare(stack, layer) for layer in stack.layers}
    limits = next((layer for layer in layers if layer.name == Scope.REQUIREMENTS), Draft(Scope.REQUIREMENTS))
    return _finish(stack, alone, Launch(stack), limits)


def _system_file(env: Env, layer: Scope) -> Draft:
    return Draft(layer, env.document(places.target(env, layer).path, TOML))


def _read(stack: CodexBuilder, launch: Launch) -> _FaultsAlone:
    """Phase 1. A project cannot trust itself, so its files are found only after every other layer is read."""
    env, given = stack.env, launch.given
    user = Draft(Scope.USER, env.document(places.target(env, Scope.USER).path, TOML))
    if "ignore_user_config" in given:
        user.switch_off(LayerState.DISABLED, "--ignore-user-config is given")
    below = [_system_file(env, Scope.SYSTEM), user]
    if launch.profile:
        below.append(Draft(Scope.PROFILE, env.document(places.profile_file(env, launch.profile), TOML)))
        if keys.dig(user.data, ("profiles", launch.profile)) is not MISSING:
            message = f"--profile {launch.profile} is refused while [profiles.{launch.profile}] is in this file"
            stack.refuse(Code.CONFLICT, user.origin(("profiles", launch.profile)), message)
    above = launch.session + ([] if env.platform == "win32" else [_system_file(env, Scope.MANAGED)])
    stack.layers = below + above
    alone = {layer: reading.prepare(stack, layer) for layer in stack.layers if layer.state != LayerState.DISABLED}
    startup_refusals.check_project_search(stack)
    markers = keys.typed(stack.value(("project_root_markers",), [".git"]), (), list)
    stack.facts = stack.facts._replace(
        root=trust.project_root(env, markers),
        root_markers=markers,
        trust_root=trust.git_trust_root(env),
        trusts_by_flag="trust" in given,
        ignores_rules="ignore_rules" in given,
        bypasses_hook_trust="bypass_hook_trust" in given,
    )
    projects = _project_layers(stack)
    alone |= {layer: reading.prepare(stack, layer) for layer in projects if layer.state != LayerState.DISABLED}
    for layer in projects:
        if isinstance(layer, _InWorktree):
            alone[layer] += layer.swap_hooks(stack)
    stack.layers = below + projects + above
    return alone


def _project_layers(stack: CodexBuilder) -> list[Draft]:
    env = stack.env
    root, trust_root = stack.facts.root, stack.facts.trust_root
    checkout = git.root(env, env.cwd, needs_head=True) if trust_root else None
    worktree = checkout if checkout != trust_root else None
    if worktree:
        stack.notes[_HOOKS] = "In a linked worktree the main checkout gives the hooks, which the files command lists."
    layers: list[Draft] = []
    for folder in descent(root, env.cwd):
        dot = os.path.join(folder, ".codex")
        if not env.is_folder(dot) or env.real(dot) == env.real(places.personal_folder(env)):
            continue
        layer = Draft(Scope.PROJECT, env.document(os.path.join(dot, places.CONFIG), TOML))
        level, entry = trust.level(stack, folder, root, trust_root)
        if level != "trusted" and not env.trust_all and (level or not stack.facts.trusts_by_flag):
            why = "the project is marked untrusted" if level else "the project is not trusted"
            if layer.document and _cannot_be_read(layer.document):
                stack.findings.append(unreadable(Severity.FATAL, layer.name, layer.document))
            layer.remedy = trust.command_to_trust(stack, str(entry[1]) if level else trust_root or root)
            layer.switch_off(LayerState.DISABLED, why)
        elif worktree and trust_root and inside(folder, worktree):
            layer = _InWorktree(Scope.PROJECT, layer.document)
            layer.twin = env.document(os.path.join(trust_root, os.path.relpath(dot, worktree), places.CONFIG), TOML)
        layers.append(layer)
    return layers


def _cannot_be_read(document: Document) -> bool:
    """Codex reads an untrusted project's file as text too, and forgives only what is in the text."""
    if not document.problem or document.raw is None:
        return bool(document.problem and document.problem.code == Code.UNREADABLE_FILE)
    return document.raw.decode(errors="replace").encode() != document.raw


def _finish(stack: CodexBuilder, alone: _FaultsAlone, launch: Launch, limits: Draft) -> CodexResolution:
    _merge(stack, alone, launch)
    requirements = _interpret(stack, limits)
    _fill_in(stack, requirements)
    return stack.freeze()


def _merge(stack: CodexBuilder, alone: _FaultsAlone, launch: Launch) -> None:
    """Phase 2. Types are checked on the merged files and -c flags, so a flag such as -s cannot hide a bad value."""
    reading.reconcile(stack)
    startup_refusals.check_shapes(stack, alone)
    if "strict" in launch.given:
        startup_refusals.check_strictly(stack, alone)
    stack.layers += launch.dedicated
    if "oss" in launch.given:
        provider = launch.given.get("local_provider") or stack.value(("oss_provider",), None)
        stack.layers.append(Draft(Scope.CLI, data={"model_provider": provider} if provider else {}, source="--oss"))


def _interpret(stack: CodexBuilder, limits: Draft) -> Requirements:
    """Phase 3. Requirements use the current names, and what they force counts when references are checked."""
    requirements = Requirements(stack, limits)
    derived_values.resolve_aliases(stack)
    requirements.force_values()
    derived_values.choose_sandbox(stack)
    startup_refusals.check_meaning(stack)
    for layer in stack.layers:
        layer.ignore(("profiles",), "Codex reads profiles from NAME.config.toml files, not from tables")
    return requirements


def _fill_in(stack: CodexBuilder, requirements: Requirements) -> None:
    """Phase 4. Limits apply to defaults too, and a pinned feature decides which others it implies."""
    if not stack.env.only_checking or requirements.data:
        derived_values.add_defaults(stack)
    requirements.limit_values()
    derived_values.imply_features(stack)
    derived_values.disable_enterprise_servers(stack)
    startup_refusals.check_features(stack)
    if stack.offers(derived_values.PERMISSIONS):
        stack.dormant["sandbox_workspace_write",] = "default_permissions selects a profile, which replaces this table"
    elif (mode := stack.value(derived_values.SANDBOX, "workspace-write")) != "workspace-write":
        stack.dormant["sandbox_workspace_write",] = f"it is for the workspace-write sandbox, and the sandbox is {mode}"
