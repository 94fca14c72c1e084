"""Claude Code's launch flags."""

import re
from functools import cached_property

from cfgctl.formats import Document
from cfgctl.model import Key, Scope, keys
from cfgctl.programs.claude import JSON
from cfgctl.programs.claude.facts import ClaudeBuilder
from cfgctl.programs.claude.permissions import rule_syntax
from cfgctl.resolve import Draft
from cfgctl.system import flags
from cfgctl.system.flags import SWITCH, VALUE, VALUES

SOURCES = (Scope.USER, Scope.PROJECT, Scope.LOCAL)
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
    bare=(SWITCH, "--bare"),
    safe_mode=(SWITCH, "--safe-mode"),
    no_slash_commands=(SWITCH, "--disable-slash-commands"),
    plugins=(VALUE, "--plugin-dir"),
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
    def __init__(self, stack: ClaudeBuilder) -> None:
        self._stack = stack
        self._refuse = stack.refuse_flag
        self.given: dict[str, list[str]] = {}
        self._spelled: dict[str, str] = {}
        for name, flag, value in stack.launch_flags(_FLAGS):
            self.given.setdefault(name, []).append(value or "")
            self._spelled[name] = flag

    @cached_property
    def sources(self) -> list[Scope]:
        known = [source.value for source in SOURCES]
        chosen = "" if "restricted" in self.given else self.given.get("sources", [",".join(known)])[-1]
        names = {name.strip() for name in chosen.split(",") if chosen}
        if not names <= set(known):
            self._refuse("--setting-sources", f"--setting-sources takes {', '.join(known)}")
        return [source for source in SOURCES if source.value in names]

    def settings(self) -> list[Draft]:
        given = self.given.get("settings", [""])[-1].strip()
        if not given:
            return []
        if given.startswith("{") and given.endswith("}"):
            inline = Document("", JSON, given.encode("utf-8", "replace"))
            if inline.problem:
                self._refuse("--settings", f"the JSON given to --settings is not valid: {inline.problem.message}")
            return [Draft(Scope.CLI, data=inline.data, source="--settings")]
        document = self._stack.env.document(self._stack.env.absolute(given), JSON)
        if document.raw is None:
            self._refuse("--settings", f"the file given to --settings cannot be read: {document.path}")
        return [Draft(Scope.CLI, document)]

    def dedicated(self) -> list[Draft]:
        """Flags that stand for one key each. They outrank every file, managed ones too."""
        layers = []
        for name, key in _KEYS.items():
            value = self._value(name) if name in self.given else None
            if value is not None:
                layers.append(Draft(Scope.CLI, data=keys.nest(key, value), source=self._spelled[name]))
        return layers

    def _value(self, name: str) -> object:
        given = self.given[name]
        if name in ("allow", "deny"):
            rules = [rule for text in given for rule in re.findall(r"(?:[^\s,(]|\([^)]*\)?)+", text)]
            return [rule for rule in rules if name == "deny" or not rule_syntax.is_too_wide(rule_syntax.split(rule)[0])]
        if name == "mode":
            spec = self._stack.spec.find(_KEYS[name])
            assert spec
            mode = spec.row.value_aliases.get(given[-1], given[-1])
            if mode not in spec.row.enum:
                self._refuse("--permission-mode", f"--permission-mode takes {', '.join(spec.row.enum)}")
            return mode
        if name == "effort":
            return effort_named(given[-1])
        return {"bypass": "bypassPermissions", "folders": given, "fallback": given[-1].split(",")}.get(name, given[-1])
