"""Random Claude Code settings, drawn from the whole catalog, with the mistakes that people make.

Every command is `true` or a name that no program has, and every host ends in .invalid.
"""

import copy
import random
import re
from typing import Any

from cfgctl.catalog.catalog import Spec
from cfgctl.model import keys
from cfgctl.programs.claude import PROGRAM

MODELS = (
    "opus", "sonnet", "haiku", "default", "Sonnet", "opus[1m]", "opusplan", "claude-sonnet-4-5", "claude-sonnet-4-6",
    "claude-opus-4-6", "claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-4-5", "claude-sonnet-4-5-20250929",
    "claude-opus-4", "sonnet-4-6", "zz-model",
)  # fmt: skip
RULE_TOOLS = (
    "Bash", "Bash", "Bash", "Read", "Edit", "Write", "Glob", "Grep", "NotebookEdit", "NotebookRead", "MultiEdit",
    "WebFetch", "WebSearch", "Task", "Agent", "KillShell", "PowerShell", "Skill", "Foo", "bash", "my_tool", "Bash ",
    " Bash", "Read,Edit", "", "*", "B*", "9", "é", "mcp__a", "mcp__a__b", "mcp__a__*", "mcp__a__b*", "mcp__*",
    "mcp__a*", "mcp__*__b", "mcp__", "mcp__a__",
)  # fmt: skip
RULE_CONTENTS = (
    "", "*", "**", " ", "ls", "npm run *", "git:*", ":*", " :*", "a:* b", "a*:*", "./src/**", "//etc/zz", "~/zz", "a?",
    "domain:a.invalid", "domain:*.a.invalid", "domain:", "a.invalid", "https://a.invalid", "domain:https://a.invalid",
    "domain:http.invalid", "name:value", "name:", ":value", "a(b)", "a)", "(a", "a\\", "a\\\\", "a\\)", "'a", "a b:c",
)  # fmt: skip
# A stack draws most keys from a few of these, so that its layers meet.
THEMES = (
    ("permissions", "allowManagedPermissionRulesOnly", "disableAutoMode"),
    ("hooks", "disableAllHooks", "allowManagedHooksOnly", "strictPluginOnlyCustomization"),
    ("model", "availableModels", "availableModelsMatch", "deniedModels", "enforceAvailableModels", "env"),
    ("model", "effortLevel", "maxEffortLevel", "lockedEffortLevel", "modelSettings"),
    ("sandbox",),
    ("extraKnownMarketplaces", "additionalMarketplaces", "strictKnownMarketplaces", "allowedMarketplaces"),
    ("allowedMcpServers", "deniedMcpServers", "allowManagedMcpServersOnly", "enabledMcpjsonServers"),
)
_WRONG = (None, None, True, False, 0, -1, 7, 1.5, "", "zzword", "true", "false", [], {}, ["zz"], [7], [{}], {"zz": 1})
_TEXTS = (
    "zz{}", "/zz/{}", "./zz{}", "zz{}.invalid", "ZZ_{}", "{:040d}", "{:064d}",
)  # fmt: skip
_TEXTS_BY_NAME = {
    "command": ("true {}",),
    "url": ("https://zz{}.invalid/a",),
    "registry": ("https://zz{}.invalid/a",),
    "serverUrl": ("https://zz{}.invalid/*",),
    "forceLoginGatewayUrl": ("https://zz{}.invalid/",),
    "repo": ("zz/zz{}",),
    "bwrapPath": ("/zz/{}",),
    "socatPath": ("/zz/{}",),
    "extract": ("zz{}=(.*)",),
    "gatewayInternalNetworks": ("10.0.0.0/16",),
    "pluginDigests": ("sha256:{:064d}",),
    "requiredMinimumVersion": ("1.0.{}", "2.1.358", "2.0.{}", "2.1.358-beta", "zz", "2.1.359", "v9.0.0", "9.0"),
    "requiredMaximumVersion": ("3.0.{}", "2.1.358", "9.0.{}", "2.1.358-beta", "zz", "2.1.357", "v1.0.0", "1.0"),
    "model": MODELS,
    "availableModels": MODELS,
    "deniedModels": MODELS,
}
_ENTRY_NAMES = {
    "env": ("ZZ_A", "ZZ_B", "ANTHROPIC_MODEL", "CLAUDE_CODE_EFFORT_LEVEL"),
    "modelSettings": ("claude-opus-5-6", "claude-sonnet-5-6", "claude-sonnet-4-6", "claude-opus-4-6", "sonnet"),
    "hooks": ("PreToolUse", "PreToolUse", "PermissionRequest", "Stop", "Stop", "PostToolUse", "Notification"),
}
EFFORT_WORDS = ("low", "medium", "high", "xhigh", "max", "HIGH", "auto", "zz")


class Documents:
    """Makes the documents of one stack."""

    def __init__(self, chance: random.Random, left_out: frozenset[str]) -> None:
        self._chance = chance
        self._root = PROGRAM.catalog.spec()
        self._left_out = left_out
        self._all = [name for name in ("$schema", *self._root.names) if name not in left_out]
        self._favoured = [*chance.choice(THEMES), *chance.sample(self._all, 3)]
        self._mistakes = chance.choice((0, 0.2, 0.2, 0.6))
        self._liked: dict[str, list[str]] = {}

    def document(self) -> dict[str, Any]:
        names = [name for name in self._favoured if self._chance.random() < 0.5] + self._chance.sample(self._all, 2)
        document = {name: self.good(self._root.child(name), (name,)) for name in names}
        while self._chance.random() < self._mistakes:
            self.spoil(document)
        return document

    def rule(self) -> str:
        choice = self._chance.choice
        if self._chance.random() < 0.5:
            return choice(("Bash(ls)", "Bash(git *)", "Read(./.env)", "Edit", "WebFetch(domain:a.invalid)"))
        form = choice(("{}({})",) * 8 + ("{}", "{}", "{}({}", "{}{})", "{}({}) ", "{}({})x"))
        return form.format(choice(RULE_TOOLS), choice(RULE_CONTENTS))

    def good(self, spec: Spec | None, key: tuple[str, ...]) -> Any:
        chance = self._chance
        kind = chance.choice(spec.row.type or ["any"]) if spec else "any"
        if spec is None or kind == "any":
            return copy.deepcopy(chance.choice(_WRONG))
        if spec.pattern == "quietHours":
            return {name: f"{chance.randrange(25)}:30" for name in ("start", "end") if chance.random() < 0.5}
        if kind == "object":
            return self._object(spec, key)
        if kind == "array":
            items = [self.good(spec.child(0), key) for _ in range(chance.choice((0, 1, 1, 2, 3)))]
            return items + copy.deepcopy(items[:1]) if chance.random() < 0.15 else items
        if kind == "string":
            return self._text(spec, key)
        if kind == "boolean":
            return chance.random() < 0.6
        least, most = 1 if spec.row.minimum is None else spec.row.minimum, spec.row.maximum
        return chance.choice((least, least, least + 1, least + 60000 if most is None else most))

    def _object(self, spec: Spec, key: tuple[str, ...]) -> dict[str, Any]:
        chance, table = self._chance, {}
        names, optional = list(spec.row.required), spec.names
        if spec.row.variant_key:
            variant = table[spec.row.variant_key] = chance.choice(list(spec.row.variant_required))
            names += spec.row.variant_required[variant]
            optional = [name for name in optional if variant in (spec.child(name).row.variants or [variant])]
        elif spec.child("zz") or spec.row.names:
            optional = _ENTRY_NAMES.get(spec.pattern, ("zzone", "zztwo", "zz@zzone"))
        optional = [name for name in optional if f"{spec.pattern}.{name}" not in self._left_out]
        if spec.pattern == "permissions":
            names += [name for name in ("allow", "ask", "deny", "defaultMode") if chance.random() < 0.5]
        if spec.pattern == "sandbox":
            names += [name for name in ("network", "filesystem", "credentials") if chance.random() < 0.4]
        liked = self._liked.setdefault(spec.pattern, chance.sample(optional, min(3, len(optional))))
        names += [name for name in liked if name in optional and chance.random() < 0.45]
        return {name: self.good(spec.child(name), (*key, name)) for name in names} | table

    def _text(self, spec: Spec, key: tuple[str, ...]) -> str:
        chance = self._chance
        if spec.row.enum:
            return chance.choice([*spec.row.enum, *spec.row.value_aliases])
        if key in (("permissions", "allow"), ("permissions", "ask"), ("permissions", "deny")):
            return self.rule()
        if key[0] == "env" and not key[-1].startswith("ZZ"):
            return chance.choice(MODELS if key[-1] == "ANTHROPIC_MODEL" else EFFORT_WORDS)
        number = chance.choice((1, 2, chance.randrange(1000)))
        named = next((_TEXTS_BY_NAME[name] for name in key[:-3:-1] if name in _TEXTS_BY_NAME), None)
        texts = [text.format(number) for text in named or _TEXTS]
        fitting = [text for text in texts if re.search(spec.row.pattern, text)] or texts
        return chance.choice(fitting) if named else fitting[0]

    def spoil(self, document: dict[str, Any]) -> None:
        chance = self._chance
        places = list(_places(document))
        parent, name = chance.choice(places) if places else (document, "zzunknown")
        wrong, how = copy.deepcopy(chance.choice(_WRONG)), chance.random()
        if how < 0.7 or not places:
            parent[name] = wrong
        elif how < 0.8:
            del parent[name]
        elif how < 0.87:
            (parent if isinstance(parent, dict) else document)["zzunknown"] = wrong
        elif how < 0.92:
            parent[name] = [parent[name]]
        elif how < 0.96 and isinstance(parent[name], list) and parent[name]:
            parent[name] = parent[name][0]
        else:
            hooks = self.good(self._root.child("hooks"), ("hooks",))
            document.update(chance.choice((hooks, {"zzhooks": hooks}, {"hooks": [hooks]}, {"hooks": {"hooks": hooks}})))


def _places(value: Any) -> Any:
    for name, member in keys.members(value):
        yield value, name
        yield from _places(member)
