"""The CLAUDE.md chain in load order, with its rules, its imports, and AGENTS.md where that stands in."""

import os
import re
from collections.abc import Iterator, Sequence

from cfgctl.model import Code, PlacedFile, Scope
from cfgctl.programs.claude import places
from cfgctl.programs.claude.assets import header, imports
from cfgctl.programs.claude.assets.exclusions import Exclusions
from cfgctl.programs.claude.assets.header import Header
from cfgctl.programs.claude.facts import ClaudeResolution
from cfgctl.resolve.assets import Asset, Part, never_read
from cfgctl.system import MIB, Env, ancestors, git, inside

KIND, SHARED, LOCAL = "instructions", "CLAUDE.md", "CLAUDE.local.md"
STAND_IN = "in place of CLAUDE.md"
_LARGEST, _MOST_HOPS = 4 * MIB, 4
_MEMORY_LINES, _MEMORY_BYTES = 200, 25_000
_PLUGIN = ("agents-md@builtin", "cc-plugin-agents-md@builtin")


def assets(stack: ClaudeResolution) -> list[Asset]:
    chain = _Chain(stack, with_agents=_mode(stack) == "claude-md-and-agents-md")
    if _mode(stack) not in ("claude-md", "claude-md-and-agents-md") and not chain.has_project_file:
        chain = _Chain(stack, with_agents=True)
    return [*chain.listed, *_memory(stack)]


def alone(env: Env, files: Sequence[PlacedFile]) -> Iterator[Asset]:
    for layer, path in files:
        asset = Asset(KIND, path, layer)
        if why := _misnamed(path):
            yield never_read(KIND, path, layer, why)
        elif found := header.read(env, asset, _LARGEST):
            if f"{os.sep}rules{os.sep}" in path.rpartition(".claude")[2]:
                _check_rule(found)
            yield asset


def _misnamed(path: str) -> str | None:
    folder, name = os.path.split(path)
    if name == LOCAL and os.path.basename(folder) == ".claude":
        return f"Claude Code reads {LOCAL} only from the project's own folder, not from .claude"
    return None if name.endswith(".md") else "Claude Code reads only files whose names end in .md, in lower case"


def _mode(stack: ClaudeResolution) -> object:
    if any(stack.value(("enabledPlugins", name)) is False for name in _PLUGIN):
        return "claude-md"
    return next(
        filter(None, (stack.value(("pluginConfigs", each, "options", "instructionFiles"), "") for each in _PLUGIN)), ""
    )


def _without_comments(text: str) -> str:
    """Cutting the text at its last --> keeps the search linear where comments are left open."""
    head, mark, tail = text.rpartition("-->")
    return (re.sub(r"(?ms)^ {0,3}<!--.*?-->", "", head + mark) + tail).replace("\ufeff", " ").strip()


def _check_rule(found: Header) -> bool:
    """Whether the rule waits for a file that matches its paths."""
    found.asset.findings += found.bad_yaml("the rule loses its paths, and always loads")
    if "paths" not in found.fields:
        for name in found.fields.keys() & {"globs", "applyTo", "Paths"}:
            if found.words(name) and found.fields.get("alwaysApply") is not True:
                message = f"Claude Code ignores {name}, so this rule always loads"
                found.warn(Code.UNKNOWN_KEY, name, message, "Call the field paths.")
    for pattern in found.words("paths"):
        if pattern.startswith("./"):
            found.warn(Code.DEAD_RULE, "paths", f"the pattern {pattern} never matches", f"Write {pattern[2:]}.")
    return bool(set(found.words("paths")) - {"**"})


class _Chain:
    def __init__(self, stack: ClaudeResolution, with_agents: bool) -> None:
        self._stack, self._env, self._with_agents = stack, stack.env, with_agents
        self._exclusions = Exclusions(stack, only_managed=_mode(stack) == "managed-only")
        self._seen: set[str] = set()  # real paths
        self._texts: set[str] = set()  # of the project's files
        self.listed: list[Asset] = []
        self.has_project_file = False
        self._load()

    def _load(self) -> None:
        stack, env = self._stack, self._env
        managed, personal = places.managed_folder(env), places.personal_folder(env)
        self._file(Scope.MANAGED, os.path.join(managed, SHARED))
        if stack.value(("claudeMd",), "") and (file := stack.blame(("claudeMd",)).file):
            asset, why = Asset(KIND, file, Scope.MANAGED, "claudeMd"), self._exclusions.why(Scope.MANAGED, file)
            self.listed.append(asset.passed_over(why) if why else asset)
        self._rules(Scope.MANAGED, os.path.join(managed, ".claude", "rules"))
        self._file(Scope.USER, os.path.join(personal, SHARED))
        self._rules(Scope.USER, os.path.join(personal, "rules"))
        checkout = git.root(env, env.cwd)
        main = checkout and git.main_checkout(env, checkout)
        for folder in reversed(list(ancestors(env.cwd))):
            is_of_main = bool(checkout and main and inside(folder, main) and not inside(folder, checkout))
            self._folder(folder, is_of_main)
        if env.variables.get("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "").lower() in ("1", "true"):
            had, self._with_agents = self.has_project_file, False
            for folder in stack.facts.added_folders:
                self._folder(env.absolute(folder), is_of_main=False)
            self.has_project_file = had

    def _folder(self, folder: str, is_of_main: bool) -> None:
        """A worktree inside its main checkout takes only CLAUDE.local.md from there."""
        dot = os.path.join(folder, ".claude")
        holders = [] if is_of_main else [folder] if folder == self._env.real(self._env.home) else [folder, dot]
        for holder in holders:
            self.has_project_file |= self._file(Scope.PROJECT, os.path.join(holder, SHARED))
        if dot in holders:
            self._rules(Scope.PROJECT, os.path.join(dot, "rules"))
        self.has_project_file |= self._file(Scope.LOCAL, os.path.join(folder, LOCAL))
        if self._env.is_file(stray := os.path.join(dot, LOCAL)):
            self.listed.append(never_read(KIND, stray, Scope.LOCAL, _misnamed(stray) or ""))
        for path in filter(self._env.is_file, (os.path.join(each, "AGENTS.md") for each in [folder, dot] if holders)):
            if self._with_agents:
                self._file(Scope.PROJECT, path, is_stand_in=True)
            elif self._env.real(path) not in self._seen:
                why = "Claude Code reads AGENTS.md only if it finds no CLAUDE.md or CLAUDE.local.md, or one imports it"
                self.listed.append(Asset(KIND, path, Scope.PROJECT).passed_over(why))

    def _rules(self, layer: Scope, folder: str) -> None:
        for path in self._env.walk(folder):
            real = self._env.real(path)
            if not path.lower().endswith((".md", ".mdc")):
                continue
            is_linked = layer == Scope.PROJECT and real != path
            if why := _misnamed(path) or (is_linked and self._why_outside(layer, real)):
                self.listed.append(never_read(KIND, path, layer, why))
            else:
                self._file(layer, real, written=path, is_rule=True)

    def _why_outside(self, layer: Scope, path: str) -> str | None:
        is_approved = self._stack.facts.state.project.get("hasClaudeMdExternalIncludesApproved") is True
        is_open = layer == Scope.USER or is_approved or inside(self._env.real(path), self._env.cwd)
        return (
            None if is_open else "it lies outside the folder that Claude Code starts in, and that is not approved yet"
        )

    def _file(
        self,
        layer: Scope,
        path: str,
        *,
        written: str = "",
        is_rule: bool = False,
        is_stand_in: bool = False,
        hops: int = 0,
    ) -> bool:
        """List a file and what it imports. Returns whether it loads."""
        env, asset = self._env, Asset(KIND, path, layer, "imported" if hops else STAND_IN if is_stand_in else None)
        if env.real(path) in self._seen or not env.is_file(path):
            return False
        self.listed.append(asset)
        if why := self._exclusions.why(layer, path, written or path):
            return asset.passed_over(why).loaded
        self._seen.add(env.real(path))
        if not (found := header.read(env, asset, _LARGEST)):
            return False
        text = _without_comments(found.body)
        if not text:
            asset.passed_over("it is blank")
        elif is_stand_in and text in self._texts:
            return asset.passed_over("a file that is loaded already has the same text").loaded
        elif is_rule and _check_rule(found):
            asset.passed_over("it waits until a file that matches its paths is read")
        elif layer in (Scope.PROJECT, Scope.LOCAL) and not is_stand_in:
            self._texts.add(text)
        self._imports(found, hops + 1)
        return asset.loaded

    def _imports(self, found: Header, hops: int) -> None:
        env, asset = self._env, found.asset
        for name in dict.fromkeys(imports.written(found.body)):
            path = env.absolute(env.expand_home(name), os.path.dirname(env.real(asset.file)))
            if not env.is_file(path) or env.real(path) in self._seen:
                continue
            why = f"it is more than {_MOST_HOPS} imports away" if hops > _MOST_HOPS else None
            why = why or (None if imports.is_text(path) else "Claude Code imports no file with this extension")
            if why := why or self._why_outside(asset.layer, path):
                found.warn(Code.UNREAD_FILE, "", f"the import @{name} is not read: {why}")
            is_loaded = not why and self._file(asset.layer, path, hops=hops)
            asset.parts.append(Part(f"@{name}", "imported" if is_loaded else "not imported", is_loaded))


def _memory(stack: ClaudeResolution) -> Iterator[Asset]:
    env = stack.env
    own = os.path.join(places.personal_folder(env), "projects", re.sub("[^A-Za-z0-9]", "-", places.project_root(env)))
    path = os.path.join(env.expand_home(stack.typed(("autoMemoryDirectory",), str)) or f"{own}/memory", "MEMORY.md")
    if text := env.text(path).strip():
        asset = Asset(KIND, path, Scope.USER, "auto memory")
        if stack.value(("autoMemoryEnabled",)) is False or stack.facts.is_bare or stack.facts.is_safe_mode:
            asset.passed_over("auto memory is off")
        elif text.count("\n") >= _MEMORY_LINES or len(text) > _MEMORY_BYTES:
            asset.truncated, asset.reason = True, f"it is cut at {_MEMORY_LINES} lines or {_MEMORY_BYTES:,} bytes"
        yield asset
