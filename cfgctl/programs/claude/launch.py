"""Claude Code's launch flags."""

from __future__ import annotations

import re

from cfgctl import keys
from cfgctl.core import flags
from cfgctl.core.document import Document
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.flags import SWITCH, VALUE, VALUES
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import Key
from cfgctl.programs.claude import JSON, rule_syntax

SOURCES = ("user", "project", "local")
_FLAGS = flags.table(
    settings=(VALUE, "--settings"),
    sources=(VALUE, "--setting-sources"),
    restricted=(SWITCH, "--restricted"),
    model=(VALUE, "--model"),
    effort=(VALUE, "--effort"),
    agent=(VALUE, "--agent"),
    fallback=(VALUE, "--fallback-model"),
    mode=(VALUE, "--permission-mode"),
    bypass=(SWITCH, "--dangerously-skip-permissions"),
    allow=(VALUES, "--allowedTools --allowed-tools"),
    deny=(VALUES, "--disallowedTools --disallowed-tools"),
    folders=(VALUES, "--add-dir"),
    mcp=(VALUES, "--mcp-config"),
    only_given_mcp=(SWITCH, "--strict-mcp-config"),
    no_hooks=(SWITCH, "--bare --safe-mode"),
    other=(VALUE, "--input-format --output-format --system-prompt --append-system-prompt --session-id --max-turns"),
    other_switch=(SWITCH, "-p --print --verbose -c --continue -r --resume --allow-dangerously-skip-permissions"),
)
_KEYS: dict[str, Key] = {
    "model": ("model",),
    "effort": ("effortLevel",),
    "agent": ("agent",),
    "fallback": ("fallbackModel",),
    "mode": ("permissions", "defaultMode"),
    "bypass": ("permissions", "defaultMode"),
    "allow": ("permissions", "allow"),
    "deny": ("permissions", "deny"),
    "folders": ("permissions", "additionalDirectories"),
}
EFFORTS = ("low", "medium", "high", "xhigh", "max")


def effort_named(text: str) -> str | None:
    word = text.strip().lower()
    return word if word in EFFORTS else {"med": "medium"}.get(word)


class Launch:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self.given: dict[str, list[str]] = {}
        self._spelled: dict[str, str] = {}
        unknown = []
        for name, flag, value in flags.read(stack.env.args, _FLAGS):
            if name is None:
                unknown.append(flag)
            elif value is None and _FLAGS[flag][1] != SWITCH:
                self._refuse(flag, f"{flag} needs a value")
            else:
                self.given.setdefault(name, []).append(value or "")
                self._spelled[name] = flag
        if unknown:
            stack.notes[()] = flags.unknown_note(unknown)

    def _refuse(self, flag: str, message: str) -> None:
        self._stack.findings.append(Finding("fatal", "bad-flag", Origin("cli", source=flag), message))

    def sources(self) -> list[str]:
        if "restricted" in self.given:
            return []
        chosen = self.given.get("sources", [",".join(SOURCES)])[-1]
        names = [name.strip() for name in chosen.split(",")] if chosen else []
        if not set(names) <= set(SOURCES):
            self._refuse("--setting-sources", f"--setting-sources takes {', '.join(SOURCES)}")
        return names

    def settings(self) -> list[Layer]:
        given = self.given.get("settings", [""])[-1].strip()
        if not given:
            return []
        if given.startswith("{") and given.endswith("}"):
            inline = Document("", JSON, given.encode("utf-8", "replace"))
            if inline.problem:
                self._refuse("--settings", f"the JSON given to --settings is not valid: {inline.problem.message}")
            return [Layer("cli", data=inline.data, source="--settings")]
        document = self._stack.env.document(self._stack.env.absolute(given), JSON)
        if document.raw is None:
            self._refuse("--settings", f"the file given to --settings cannot be read: {document.path}")
        return [Layer("cli", document)]

    def dedicated(self) -> list[Layer]:
        """Flags that stand for one key each. They outrank every file, managed ones too."""
        layers = []
        for name, key in _KEYS.items():
            value = self._value(name) if name in self.given else None
            if value is not None:
                layers.append(Layer("cli", data=keys.nest(key, value), source=self._spelled[name]))
        return layers

    def _value(self, name: str) -> object:
        given = self.given[name]
        if name in ("allow", "deny"):
            rules = [rule for text in given for rule in re.findall(r"(?:[^\s,(]|\([^)]*\)?)+", text)]
            return [rule for rule in rules if name == "deny" or not rule_syntax.is_too_wide(rule_syntax.split(rule)[0])]
        if name == "mode":
            spec = self._stack.spec.find(_KEYS[name])
            assert spec
            mode = spec.row["value_aliases"].get(given[-1], given[-1])
            if mode not in spec.row["enum"]:
                self._refuse("--permission-mode", f"--permission-mode takes {', '.join(spec.row['enum'])}")
            return mode
        if name == "effort":
            return effort_named(given[-1])
        return {"bypass": "bypassPermissions", "folders": given, "fallback": given[-1].split(",")}.get(name, given[-1])
