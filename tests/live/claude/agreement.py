"""Start the real Claude Code on a scenario, and list where cfgctl's answers differ."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from cfgctl.model import MISSING, Code, Key, LayerState, Scope, State, keys
from cfgctl.programs.claude import PROGRAM
from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.programs.claude.settings import models
from cfgctl.resolve.answer import Answer, answer_for
from cfgctl.resolve.stack import Resolution
from scripts.real import claude
from scripts.real.sandbox import Sandbox
from tests.live.claude.stacks import WITNESS, random_settings, trusted_checkout
from tests.support.world import Scenario, World

_REQUESTS = ("initialize", "get_settings", "list_permission_rules", "get_hooks_listing")
# The sealed program runs as root, where it takes bypassPermissions only if told that it is in a sandbox.
_ALWAYS = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "IS_SANDBOX": "1"}
_MODE, _MODEL, _EFFORT = ("permissions", "defaultMode"), ("model",), ("effortLevel",)
_BLOCKS = {
    ("permissions", "blockReadsOutsideWorkingDirectories"): "outsideFileToolReadsBlocked",
    ("permissions", "blockWritesOutsideWorkingDirectories"): "outsideFileToolWritesBlocked",
}
_RULES = [("permissions", name) for name in rule_syntax.LISTS]
_COMPARED_AT_RUN_TIME = [_MODE, _MODEL, _EFFORT, *_BLOCKS, ("remoteControlAtStartup",)]
_NEVER_SHOWN = ("managedSourcesBehavior",)
# The program describes narrower scopes for these than its merged view shows.
SCOPES_NOT_SHOWN = (
    "permissions.blockReadsExemptPaths", "permissions.workingDirectoriesAsGiven",
    "permissions.workingDirectoriesExclude", "permissions.webFetchAllowRulesSkipAsk",
    "permissions.denyInsteadOfPrompting", "permissions.defaultMode", "customHeadersHelper", "prependPlugins",
    "appendPlugins", "sandbox.network.tlsTerminate", "sandbox.credentials.preset", "sandbox.limits",
    "spinnerTipsOverride.tipsFile", "autoMemoryDirectory", "sshConfigs",
)  # fmt: skip


def disagreements(scenario: Scenario, tally: Counter[str], prepare: Any = None) -> list[str]:
    """`prepare` may change the scratch folder further, in ways that a scenario cannot."""
    with Sandbox(cwd=scenario.cwd) as sandbox:
        world = World(sandbox.root).lay_out(scenario)
        if prepare:
            prepare(world.root)
        world.variables |= _ALWAYS
        sandbox.env, sandbox.args = world.variables, world.args
        # cfgctl reads first, because the program rewrites some files as it starts.
        stack = world.resolve(PROGRAM)
        tally["stacks"] += 1
        try:
            real = claude.ask(sandbox, *_REQUESTS)
        except claude.RefusedError as refusal:
            tally["refusals"] += 1
            return [f"start: refused with {str(refusal)[-400:]!r}"] if stack.loads else []
        if not stack.loads:
            return [f"start: it starts, despite {[finding.message for finding in stack.findings if finding.fatal]}"]
        return list(_Comparison(stack, real, tally).differences())


def disagreements_on_rereading(seeds: range, cwd: str, tally: Counter[str]) -> Iterator[tuple[int, str]]:
    """One start for many stacks. This is far faster, but shows neither a refusal to start nor run-time values."""
    with Sandbox(cwd=cwd, env=_ALWAYS) as sandbox:
        world = World(sandbox.root).lay_out(trusted_checkout(cwd))
        world.variables |= _ALWAYS
        with claude.Session(sandbox) as session:
            session.request("get_settings")
            for seed in seeds:
                scenario = random_settings(seed, cwd)
                stack = world.write(scenario.files).resolve(PROGRAM)
                if stack.loads:
                    tally["stacks"] += 1
                    comparison = _Comparison(stack, {"get_settings": session.request("get_settings")}, tally)
                    yield from ((seed, difference) for difference in comparison.in_files())
                for name in scenario.files:
                    (sandbox.root / name).unlink()


class _Comparison:
    def __init__(self, stack: Resolution, real: dict[str, Any], tally: Counter[str]) -> None:
        self._stack = stack
        self._real = real
        self._tally = tally
        self._effective = real["get_settings"]["effective"]
        self._applied = real["get_settings"]["applied"]
        self._sources = claude.settings_by_layer(real["get_settings"])
        if self._sources.get("project") == self._sources.get("user") and stack.env.cwd == stack.env.home:
            self._sources.pop("project", None)  # one file, listed twice

    def in_files(self) -> Iterator[str]:
        yield from self._dropped_files()
        yield from self._merged_values()

    def differences(self) -> Iterator[str]:
        yield from self.in_files()
        for name, real, ours in self._run_time():
            self._tally["run-time values"] += 1
            if real != ours:
                yield f"{name}: it uses {real!r}, cfgctl says {ours!r}"

    def _dropped_files(self) -> Iterator[str]:
        self._tally["stacks with a dropped file"] += any(
            layer.state is LayerState.BROKEN for layer in self._stack.layers
        )
        for layer in self._stack.layers:
            for witness in layer.document.data if layer.document and layer.name is not Scope.ENV else ():
                if witness.startswith(WITNESS):
                    self._tally["files"] += 1
                    if (witness in self._effective) != (layer.state is LayerState.ACTIVE):
                        yield f"file: cfgctl takes {layer.path} to be {layer.state.value}"

    def _merged_values(self) -> Iterator[str]:
        skipped = [*_COMPARED_AT_RUN_TIME, _NEVER_SHOWN, *self._not_shown()]
        leaves = (leaf for view in (self._effective, self._stack.value((), {})) for leaf in keys.leaves(view))
        # An empty object and no object mean the same to the program, which prunes some of them.
        for key in dict.fromkeys(key for key, value in leaves if value != {}):
            if not any(keys.within(key, prefix) for prefix in skipped):
                answer, real = answer_for(self._stack, key), keys.dig(self._effective, key)
                self._tally["values"] += 1
                if not keys.same(_without_hashes(real), _without_hashes(answer.value)):
                    yield f"{keys.dotted(key)}: it has {_shown(real)}, cfgctl says {_shown(answer.value)}"
                elif answer.origin and keys.same(real, answer.value):
                    self._tally["origins"] += 1
                    yield from self._origin(key, answer)

    def _origin(self, key: Key, answer: Answer) -> Iterator[str]:
        """The layer named gives the value, or an item of it; no higher one in scope does; the file has the key."""
        assert answer.origin
        value, origin = answer.value, answer.origin
        scopes = [spec.row.scopes for spec in self._stack.spec.trail(key) if spec.row.scopes]
        givers = [
            layer
            for layer, settings in self._sources.items()
            if _gives(keys.dig(settings, key), value) and all(layer in scope for scope in scopes)
        ]
        withdrawn = {entry.layer.name.value for entry in self._stack.entries(key) if entry.state is not State.EFFECTIVE}
        if origin.layer.value not in givers or not withdrawn.issuperset(givers[givers.index(origin.layer.value) + 1 :]):
            yield f"origin of {keys.dotted(key)}: given by {givers}, cfgctl says {origin.layer.value}"
        elif origin.document and origin.key[0] not in origin.document.data:
            yield f"origin of {keys.dotted(key)}: {origin.file} does not have it"

    def _not_shown(self) -> Iterator[Key]:
        """Keys that a limit touches in this stack, where no request shows what comes of it."""
        if any("llowed" in (layer.source or "") for layer in self._stack.layers):
            yield from _RULES
        for layer in self._stack.layers:
            for gone in layer.withdrawn:
                is_limited = gone.code in (Code.FORBIDDEN_VALUE, Code.UNTRUSTED_PROJECT)
                if is_limited or keys.dotted(gone.key) in SCOPES_NOT_SHOWN or (gone.key == ("hooks",) and gone.code):
                    yield gone.key
        if any("crossSessionInbound" in self._sources.get(layer, ()) for layer in ("project", "local")):
            yield ("crossSessionInbound",)
        if sum("denyInsteadOfPrompting" in settings.get("permissions", {}) for settings in self._sources.values()) > 1:
            yield "permissions", "denyInsteadOfPrompting"

    def _run_time(self) -> Iterator[tuple[str, Any, Any]]:
        value, started = self._value, self._real["initialize"]
        rules = self._real["list_permission_rules"]["state"]["rules"]
        rules = [rule for rule in rules if rule["source"] in (*claude.LAYER_OF_SOURCE, "cliArg")]
        for key in _RULES:
            in_effect = [rule["rule"] for rule in rules if rule["behavior"] == key[1] and not rule.get("notInEffect")]
            yield f"{key[1]} rules", set(map(rule_syntax.split, in_effect)), set(map(rule_syntax.split, value(key, [])))
        yield "mode", started["current_permission_mode"], value(_MODE, "default")
        yield "remote control", started["remote_control_auto_enable"], value(("remoteControlAtStartup",), False)
        for key, name in _BLOCKS.items():
            yield key[1], self._applied[name], value(key, False)
        yield from self._model_and_effort()
        yield from self._hooks()

    def _hooks(self) -> Iterator[tuple[str, Any, Any]]:
        """Managed hooks are counted, since a lock hides them from the list."""
        listing = self._real["get_hooks_listing"]
        active = [hook for hook in listing["hooks"] if not hook.get("disabled")]
        listed = {_hook(hook["event"], hook) for hook in active if hook["source"] != "policySettings"}
        ours = [
            (layer.name, _hook(event, hook))
            for event in self._value(("hooks",), {})
            for layer, _, group in self._stack.items(("hooks", event))
            for hook in group["hooks"]
        ]
        yield "hooks", listed, {hook for layer, hook in ours if layer is not Scope.MANAGED}
        managed = 0 if listing["policy"]["disabledByPolicy"] else listing["policy"]["policyHookCount"]
        yield "managed hooks", managed, sum(layer is Scope.MANAGED for layer, _ in ours)

    def _model_and_effort(self) -> Iterator[tuple[str, Any, Any]]:
        real, ours = models.undated(models.plain(self._applied["model"])), models.running(self._stack)
        limits_the_default = {"deniedModels", "availableModelsMatch", "enforceAvailableModels"} & self._effective.keys()
        is_fast = self._sources.get("cli", {}).get("fastMode")
        # cfgctl does not say which model stands in for the default, nor which one fast mode moves to.
        if real != ours and (is_fast or (limits_the_default and not models.chosen(self._stack))):
            self._tally["models not compared"] += 1
            return
        yield "model", real, ours
        if not models.chosen(self._stack) and "effortLevel" in self._sources.get("user", {}):
            self._tally["efforts not compared"] += 1  # they depend on the account's default model, as cfgctl notes
            return
        effort = self._value(_EFFORT, None)
        if effort is not None:
            yield "effort", self._applied["effort"], effort
        else:
            is_capped = any("maxEffortLevel" in json.dumps(settings) for settings in self._sources.values())
            defaults = (None, "medium", "high", "low" if is_capped else None)
            yield "effort", self._applied["effort"] if self._applied["effort"] not in defaults else "unset", "unset"

    def _value(self, key: Key, otherwise: Any) -> Any:
        value = answer_for(self._stack, key).value
        return otherwise if value is MISSING else value


def _hook(event: Any, hook: dict[str, Any]) -> tuple[str, str, str]:
    """A listed hook shows its command with its arguments."""
    written = " ".join([hook.get("command", ""), *hook.get("args", ())])
    return event, hook["type"], hook.get("commandText", written).strip() if hook["type"] == "command" else ""


def _without_hashes(value: Any) -> Any:
    """The stand-ins for unreadable AWS pairs carry a hash of the file's name."""
    if not isinstance(value, list):
        return value
    return json.loads(re.sub(r"(_INVALID_PAIR_[A-Z_]+_)[0-9A-F]{8}_", r"\1", json.dumps(value)))


def _gives(held: Any, value: Any) -> bool:
    if isinstance(value, list):
        return isinstance(held, list) and (not value or any(item in value for item in held))
    return keys.same(held, value)


def _shown(value: Any) -> str:
    return "nothing" if value is MISSING else json.dumps(value)
