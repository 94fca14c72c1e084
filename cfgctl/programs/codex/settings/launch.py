"""Codex's launch flags, as two layers: -c with --enable and --disable, and the dedicated flags above them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from cfgctl.catalog import ShapeCheck, Spec
from cfgctl.model import MISSING, Key, Problem, Scope, keys
from cfgctl.programs.codex import TOML
from cfgctl.programs.codex.facts import CodexBuilder
from cfgctl.resolve import Draft
from cfgctl.system import flags
from cfgctl.system.flags import SWITCH, VALUE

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
    approve_for_me=(SWITCH, "--approve-for-me --not-so-yolo"),
    search=(SWITCH, "--search"),
    oss=(SWITCH, "--oss"),
    strict=(SWITCH, "--strict-config"),
    trust=(SWITCH, "--trust"),
    ignore_user_config=(SWITCH, "--ignore-user-config"),
    ignore_rules=(SWITCH, "--ignore-rules"),
    bypass_hook_trust=(SWITCH, "--dangerously-bypass-hook-trust"),
    full_auto=(SWITCH, "--full-auto"),
    addition=(VALUE, "-i --image --add-dir"),
    other=(VALUE, "--remote --remote-auth-token-env --env --color --thread-source --cyber-access-program"),
    output=(VALUE, "-o --output-last-message"),
    output_schema=(VALUE, "--output-schema"),
    other_switch=(SWITCH, "--cloud --worktree --no-alt-screen --no-daemon --skip-git-repo-check --ephemeral --json"),
)
_REPEATABLE = ("config", "enable", "disable", "addition")
_EXCLUDES = {"yolo": ("approval_policy",), "approve_for_me": ("approval_policy", "sandbox_mode", "yolo")}
APPROVE_FOR_ME = "--approve-for-me"
_APPROVING = {"sandbox_mode": "workspace-write", "approval_policy": "on-request", "approvals_reviewer": "auto_review"}
_SETS: dict[str, dict[str, str]] = {
    "yolo": {"sandbox_mode": "danger-full-access", "approval_policy": "never"},
    "search": {"web_search": "live"},
}


def profile(args: Sequence[str]) -> str | None:
    return next((value for name, _, value in flags.read(args, _FLAGS) if name == "profile"), None)


class Launch:
    def __init__(self, stack: CodexBuilder) -> None:
        self._stack = stack
        self._refuse = stack.refuse_flag
        self.overrides = Draft(Scope.CLI, source="-c")
        self.dedicated: list[Draft] = []
        self.given: dict[str, str | None] = {}
        switches: list[tuple[bool, str]] = []
        self._typed: dict[str, str] = {}
        for name, flag, value in stack.launch_flags(_FLAGS):
            if _FLAGS[flag][1] == VALUE and _is_next_flag(stack.env.args, flag, value or ""):
                self._refuse(flag, f"{flag} needs a value")
            elif _FLAGS[flag][1] == SWITCH and value is not None:
                self._refuse(flag, f"{flag} takes no value")
            elif (flag if name.startswith("other") else name) in self._typed and name not in _REPEATABLE:
                self._refuse(flag, f"{flag} is given twice")
            elif name == "config":
                self._override(value or "")
            elif name in ("enable", "disable"):
                switches.append((name == "disable", value or ""))
            else:
                self.given[name] = value
                self._typed[flag if name.startswith("other") else name] = flag
                self._dedicate(name, flag, value)
        # --disable wins, whatever the order.
        for is_off, feature in sorted(switches, key=lambda switch: switch[0]):
            self._switch(feature, not is_off)
        self._check_together()

    @property
    def profile(self) -> str | None:
        name = self.given.get("profile")
        return name if name and keys.is_bare(name) else None

    @property
    def session(self) -> list[Draft]:
        """The layers below managed_config.toml. --approve-for-me is short for three -c flags."""
        approving = Draft(Scope.CLI, data=_APPROVING if "approve_for_me" in self.given else {}, source=APPROVE_FOR_ME)
        return [layer for layer in (self.overrides, approving) if layer.data]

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
        self._put(key, value)

    def _put(self, key: Key, value: Any) -> None:
        """A later flag replaces an earlier one, except that a structured feature keeps its switch and options."""
        feature, layer = key[:2], self.overrides
        spec = self._stack.spec.find(feature)
        old, new = layer.get(feature), keys.nest(key[2:], value)
        if spec and spec.row.merge == "switch" and {type(old), type(new)} in ({dict}, {dict, bool}):
            old, new = (held if isinstance(held, dict) else {spec.row.switch: held} for held in (old, new))
            layer.put(feature, old)
            if key == feature:
                value = _merged(old, new)
        for length in range(1, len(key)):
            if not isinstance(layer.get(key[:length]), dict):
                layer.put(key[:length], {})
        layer.put(key, value)

    def _switch(self, feature: str, on: bool) -> None:
        if self._stack.spec.find(("features", feature)):
            self._put(("features", *feature.split(".")), on)
        else:
            self._refuse("--enable" if on else "--disable", f"{feature} is not a feature", key=("features", feature))

    def _dedicate(self, name: str, flag: str, value: str | None) -> None:
        spec = self._stack.spec.listed(name) if value is not None else None
        if name == "full_auto":
            self._refuse(flag, "--full-auto no longer exists", "Use -s workspace-write.")
        elif name == "profile":
            if not keys.is_bare(value or ""):
                self._refuse(flag, "a profile name has only letters, digits, - and _")
        elif spec and spec.row.enum and value not in spec.row.enum:
            self._refuse(flag, f"{flag} takes {', '.join(spec.row.enum)}")
        elif spec or name in _SETS:
            self.dedicated.append(Draft(Scope.CLI, data=_SETS.get(name, {name: value}), source=flag))

    def _check_together(self) -> None:
        for name, others in _EXCLUDES.items():
            for other in others:
                if name in self._typed and other in self._typed:
                    self._refuse(self._typed[name], f"{self._typed[name]} cannot be used with {self._typed[other]}")
        self.dedicated.sort(key=lambda layer: layer.data == _SETS["yolo"])


def _is_next_flag(args: Sequence[str], flag: str, value: str) -> bool:
    return value.startswith("-") and value != "-" and (flag, value) in pairwise(args)


def _merged(lower: Any, upper: Any) -> Any:
    if not isinstance(lower, dict) or not isinstance(upper, dict):
        return upper
    return lower | {name: _merged(lower.get(name, MISSING), value) for name, value in upper.items()}


def _value(text: str) -> Any:
    try:
        return TOML.parse(f"value = {text}")[0]["value"]
    except Problem:
        return text.strip("\"'")


def _not_for_overrides(root: Spec, key: Key, value: Any) -> Key | None:
    report = ShapeCheck(keys.nest(key, value), root)
    for unknown in report.unknown:
        if not root.knows(unknown):  # here a member of any variant will do
            return unknown
    for leaf, _ in keys.leaves(value, key):
        if not root.knows(leaf) or any(not spec.row.cli for spec in root.trail(leaf)):
            return leaf
    return None
