"""Hooks from hooks.json and from [hooks] tables, each running or waiting for trust."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cfgctl.checks import common, exposure
from cfgctl.formats import Document
from cfgctl.model import Code, Key, LayerState, PlacedFile, Scope, Severity, Table, keys
from cfgctl.programs.codex import JSON, PROGRAM, TOML, places
from cfgctl.programs.codex.assets import hook_file, hook_trust, rust_regex
from cfgctl.programs.codex.assets.common import FLAGS_FILE, NO_SESSION, is_distrusted
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.resolve import Finding, Layer, Origin, warning
from cfgctl.resolve.assets import Asset, Part
from cfgctl.system import Env, git

NAME = "hooks.json"
_WITHOUT_MATCHER = ("PreModelRequest", "PostModelRequest", "UserPromptSubmit", "Stop", "Interrupt")
_CANNOT_BLOCK = ("PreModelRequest", "PostModelRequest", "SessionEnd")
_TOOL_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse")
_NOT_THE_SHELL = frozenset(("shell", "Shell", "bash", "exec_command"))
_MANAGED = (Scope.REQUIREMENTS, Scope.SYSTEM, Scope.MANAGED)


def events() -> list[str]:
    """In the order in which Codex lists them."""
    return PROGRAM.catalog.spec("hooks", "hooks").names


def assets(stack: CodexResolution) -> Iterator[Asset]:
    states = hook_trust.states(stack)
    for layer, document in _sources(stack):
        asset = Asset("hooks", document.path, layer.name)
        is_managed = layer.name in _MANAGED
        if is_distrusted(layer):
            yield asset.passed_over(layer.reason or "")
        elif stack.value(("features", "hooks")) is False:
            yield asset.passed_over("features.hooks is off")
        elif stack.facts.requirements.get("allow_managed_hooks_only") and not is_managed:
            yield asset.passed_over("requirements.toml allows only managed hooks")
        else:
            needs_trust = not is_managed and not stack.facts.bypasses_hook_trust
            _Reader(stack.env, asset, document, {} if is_managed else states, needs_trust).read()
            if document.dialect is TOML and not stack.loads:
                # What stops Codex in a config file is reported with that file's settings.
                told = {(finding.origin.file, finding.origin.key) for finding in stack.findings}
                asset.findings = [found for found in asset.findings if (asset.file, found.origin.key) not in told]
            yield asset


def alone(env: Env, files: Sequence[PlacedFile]) -> Iterator[Asset]:
    for layer, path in files:
        yield _Reader(env, Asset("hooks", path, layer), env.document(path, JSON), {}, needs_trust=False).read()


def inline(env: Env, layer: Layer) -> Asset:
    """The [hooks] table of a config file that is checked alone."""
    assert layer.document
    return _Reader(env, Asset("hooks", layer.document.path, layer.name), layer.document, {}, needs_trust=False).read()


def _sources(stack: CodexResolution) -> Iterator[tuple[Layer, Document]]:
    env = stack.env
    checkout = git.root(env, env.cwd, needs_head=True)
    main = git.main_checkout(env, checkout) if checkout else None
    seen = set()
    for layer in stack.named(Scope.REQUIREMENTS) + stack.named(*places.MERGED_LAYERS):
        path = layer.path or FLAGS_FILE
        if path in seen:
            continue
        seen.add(path)
        if layer.name == Scope.PROJECT and checkout and main:
            path = os.path.join(main, os.path.relpath(path, checkout))
        if layer.name in (Scope.SYSTEM, Scope.USER, Scope.PROJECT):
            own = env.document(os.path.join(os.path.dirname(path), NAME), JSON)
            if own.exists:
                yield layer, own
        if layer.path:
            inline = env.document(path, TOML)
        else:
            inline = Document(path, TOML, None)
            inline.data = layer.data
        is_ignored = layer.name == Scope.USER and layer.state == LayerState.DISABLED
        if not is_ignored and not keys.typed(inline.data, ("hooks",), dict).keys().isdisjoint(events()):
            yield layer, inline


@dataclass
class _Reader:
    """Fills an asset from its file."""

    env: Env
    asset: Asset
    document: Document
    states: Table
    needs_trust: bool

    def read(self) -> Asset:
        asset = self.asset
        found = list(hook_file.findings(asset.layer, self.document))
        if found and found[0].is_error:
            return asset.rejected(*found)
        asset.findings += found
        if self.document.dialect is JSON:
            spec = PROGRAM.catalog.spec(section="hooks")
            asset.findings += exposure.findings(self.env, asset.layer, self.document, spec)
        for event in events():
            for key, group in keys.expand(("hooks", event, "*"), self.document.data):
                self._group(key, group or {})
        asset.loaded, asset.active = bool(asset.parts), any(part.on for part in asset.parts)
        if not asset.loaded:
            asset.reason = asset.reason or "it gives no hook"
        return asset

    def _origin(self, key: Key) -> Origin:
        if self.document.exists:
            return Origin(self.asset.layer, self.document, key)
        return Origin(self.asset.layer, key=key, source="-c")

    def _skip(self, key: Key, why: str, hint: str | None = None, *, silently: bool = False) -> None:
        self.asset.broken |= not silently
        self.asset.reason = why
        is_fatal = self.asset.layer == Scope.REQUIREMENTS and not silently
        severity, cost = (Severity.ERROR, NO_SESSION) if is_fatal else (Severity.WARNING, "this hook never runs")
        self.asset.findings.append(Finding(severity, Code.BAD_HOOK, self._origin(key), why, hint, cost=cost))

    def _group(self, key: Key, group: Table) -> None:
        event = str(key[1])
        matcher = None if event in _WITHOUT_MATCHER else group.get("matcher")
        if "hooks" not in group and "type" in group:
            hint = 'Wrap it in a group: {"hooks": [handler]}.'
            self._skip(key, "a handler stands directly in the event's list", hint, silently=True)
        if matcher and matcher != "*" and not rust_regex.is_valid(matcher):
            why = "the matcher is not a regular expression that Codex takes"
            hint = "It matches tool names, such as Bash|Edit."
            is_empty_requirement = self.asset.layer == Scope.REQUIREMENTS and "hooks" not in group
            self._skip((*key, "matcher"), why, hint, silently=is_empty_requirement)
            return
        if matcher and event in _TOOL_EVENTS and _NOT_THE_SHELL.issuperset(matcher.split("|")):
            why = "the matcher names no tool: hooks know the shell as Bash"
            self._skip((*key, "matcher"), why, "Write Bash, in that letter case.", silently=True)
        for at, handler in keys.expand(("hooks", "*"), group, key):
            if refusal := _refusal(event, handler):
                self._skip(at, refusal)
            else:
                self._handler(at, matcher, handler)

    def _handler(self, key: Key, matcher: str | None, handler: Table) -> None:
        event, origin, asset = str(key[1]), self._origin(key), self.asset
        said = self.states.get(hook_trust.name(asset.file, key), {})
        if said.get("enabled") is False:
            state = "disabled"
        else:
            state = hook_trust.state(said, event, matcher, handler) if self.needs_trust else hook_trust.RUNS
        is_command = handler["type"] == "command"
        action = handler["command"] if is_command else f"{handler['server']}/{handler['tool']}"
        occasion = f"{event}({matcher})" if matcher else event
        asset.parts.append(Part(f"{occasion}: {action}", state, state == hook_trust.RUNS, origin.line))
        if state in (hook_trust.WAITS, hook_trust.CHANGED):
            message, hint = f"this {event} hook does not run: it {state}", "Review and trust it in Codex, with /hooks."
            asset.findings.append(warning(Code.UNTRUSTED_HOOK, origin, message, hint))
        if is_command:
            base = os.path.dirname(os.path.dirname(asset.file)) if self.env.isolated else self.env.cwd
            # A relative path in a hook for every project need not exist in this one.
            is_anchored = any(word.lstrip("\"'").startswith(("/", "~", "$HOME")) for word in action.split()[:2])
            if asset.layer == Scope.PROJECT or is_anchored:
                asset.findings += common.hook_script(self.env, origin, action, {}, base)


def _refusal(event: str, handler: Table) -> str | None:
    kind = handler["type"]
    if kind in ("prompt", "agent"):
        return f"Codex does not run {kind} hooks"
    if kind == "mcp_tool" and event == "SessionEnd":
        return "Codex does not run mcp_tool hooks on SessionEnd"
    for member in ("command",) if kind == "command" else ("server", "tool"):
        if not handler[member].strip():
            return f"the {member} is blank"
    if handler.get("onFailure") == "block":
        if event in _CANNOT_BLOCK:
            return f"onFailure is block, and a {event} hook cannot block"
        if kind == "command" and handler.get("async"):
            return "onFailure is block, and an async hook cannot block"
    return None
