"""Codex's launch flags, as two layers: -c with --enable and --disable, and the dedicated flags above them."""

from __future__ import annotations

from typing import Any

from cfgctl import keys
from cfgctl.core import flags
from cfgctl.core.catalog import Spec
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.flags import SWITCH, VALUE
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Report
from cfgctl.core.stack import Stack
from cfgctl.model import Key, Problem
from cfgctl.programs.codex import TOML

_FLAGS = flags.table(
    config=(VALUE, "-c --config"),
    enable=(VALUE, "--enable"),
    disable=(VALUE, "--disable"),
    profile=(VALUE, "-p --profile"),
    model=(VALUE, "-m --model"),
    sandbox_mode=(VALUE, "-s --sandbox"),
    approval_policy=(VALUE, "-a --ask-for-approval"),
    local_provider=(VALUE, "--local-provider"),
    cd=(VALUE, "-C --cd"),
    yolo=(SWITCH, "--yolo --dangerously-bypass-approvals-and-sandbox"),
    approve_for_me=(SWITCH, "--approve-for-me"),
    search=(SWITCH, "--search"),
    oss=(SWITCH, "--oss"),
    strict=(SWITCH, "--strict-config"),
    trust=(SWITCH, "--trust"),
    ignore_user_config=(SWITCH, "--ignore-user-config"),
    ignore_rules=(SWITCH, "--ignore-rules"),
    bypass_hook_trust=(SWITCH, "--dangerously-bypass-hook-trust"),
    full_auto=(SWITCH, "--full-auto"),
    other=(VALUE, "-i --image --add-dir --remote --remote-auth-token-env --env --color -o --output-schema"),
    other_switch=(SWITCH, "--cloud --worktree --no-alt-screen --no-daemon --skip-git-repo-check --ephemeral --json"),
)
_REPEATABLE = ("config", "enable", "disable", "other", "other_switch")
_SETS: dict[str, dict[str, str]] = {
    "yolo": {"sandbox_mode": "danger-full-access", "approval_policy": "never"},
    "approve_for_me": {"sandbox_mode": "workspace-write", "approvals_reviewer": "auto_review"},
    "search": {"web_search": "live"},
}


def profile(args: list[str]) -> str | None:
    return next((value for name, _, value in flags.read(args, _FLAGS) if name == "profile"), None)


def is_profile_name(name: str) -> bool:
    return keys.is_bare(name)


class Launch:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self.overrides = Layer("cli", source="-c")
        self.dedicated: list[Layer] = []
        self.given: dict[str, str | None] = {}
        switches: list[tuple[bool, str]] = []
        unknown = []
        for name, flag, value in flags.read(stack.env.args, _FLAGS):
            if name is None:
                unknown.append(flag)
            elif value is None and _FLAGS[flag][1] == VALUE:
                self._refuse(flag, f"{flag} needs a value")
            elif name in self.given and name not in _REPEATABLE:
                self._refuse(flag, f"{flag} is given twice")
            elif name == "config":
                self._override(value or "")
            elif name in ("enable", "disable"):
                switches.append((name == "disable", value or ""))
            else:
                self.given[name] = value
                self._dedicate(name, flag, value)
        # --disable wins, whatever the order.
        for is_off, feature in sorted(switches, key=lambda switch: switch[0]):
            self._switch(feature, not is_off)
        self._check_together()
        if unknown:
            stack.notes[()] = flags.unknown_note(unknown)

    @property
    def profile(self) -> str | None:
        name = self.given.get("profile")
        return name if name and is_profile_name(name) else None

    def _refuse(self, flag: str, message: str, hint: str | None = None, key: Key = ()) -> None:
        self._stack.findings.append(Finding("fatal", "bad-flag", Origin("cli", key=key, source=flag), message, hint))

    def _override(self, assignment: str) -> None:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not name:
            self._refuse("-c", "-c needs KEY=VALUE")
            return
        # Codex splits at every dot: quotes mean nothing here.
        key, value = tuple(name.split(".")), _value(text)
        refused = _not_for_overrides(self._stack.spec, key, value)
        if refused:
            hint = "-c takes only the keys that it knew when it was frozen; set newer ones in a file."
            self._refuse("-c", f"-c does not accept {keys.dotted(refused)}", hint, refused)
        for length in range(1, len(key)):
            if not isinstance(self.overrides.get(key[:length]), dict):
                self.overrides.put(key[:length], {})
        self.overrides.put(key, value)

    def _switch(self, feature: str, on: bool) -> None:
        key = ("features", feature)
        spec = self._stack.spec.find(key)
        if not spec:
            self._refuse("--enable" if on else "--disable", f"{feature} is not a feature", key=key)
        elif spec.get("merge") == "switch" and isinstance(self.overrides.get(key), dict):
            self.overrides.put((*key, spec.row["switch"]), on)
        else:
            self.overrides.put(key, on)

    def _dedicate(self, name: str, flag: str, value: str | None) -> None:
        spec = self._stack.spec.listed(name) if value is not None else None
        if name == "full_auto":
            self._refuse(flag, "--full-auto no longer exists", "Use -s workspace-write.")
        elif name == "profile":
            if not is_profile_name(value or ""):
                self._refuse(flag, "a profile name has only letters, digits, - and _")
        elif spec and value not in spec.get("enum", [value]):
            self._refuse(flag, f"{flag} takes {', '.join(spec.row['enum'])}")
        elif spec or name in _SETS:
            self.dedicated.append(Layer("cli", data=_SETS.get(name, {name: value}), source=flag))

    def _check_together(self) -> None:
        if "yolo" in self.given and "approval_policy" in self.given:
            self._refuse("--yolo", "--yolo cannot be used with -a")
        self.dedicated.sort(key=lambda layer: layer.data == _SETS["yolo"])


def _value(text: str) -> Any:
    try:
        return TOML.parse(f"value = {text}")[0]["value"]
    except Problem:
        return text.strip("\"'")


def _not_for_overrides(root: Spec, key: Key, value: Any) -> Key | None:
    report = Report(keys.nest(key, value), root)
    if report.unknown:
        return report.unknown[0]
    for leaf, _ in keys.leaves(value, key):
        if any(spec.get("cli") is False for spec in root.trail(leaf)):
            return leaf
    return None
