"""Whether a tool or a command may read or write a path."""

import os
import re
from functools import cached_property

from cfgctl.programs.claude import places
from cfgctl.programs.claude.permissions import path_rules, rule_syntax
from cfgctl.programs.claude.permissions.ruling import Grade, Ruling
from cfgctl.system import inside

_PROTECTED = frozenset((
    ".cargo", ".claude", ".devcontainer", ".git", ".husky", ".idea", ".mvn", ".vscode", ".yarn",
))  # fmt: skip
_PROTECTED_FILES = frozenset((
    ".bash_aliases", ".bash_login", ".bash_logout", ".bash_profile", ".bashrc", ".bazeliskrc", ".bazelrc",
    ".bazelversion", ".bunfig.toml", ".claude.json", ".devcontainer.json", ".envrc", ".gitconfig", ".gitmodules",
    ".lefthook.yaml", ".lefthook.yml", ".mcp.json", ".npmrc", ".pnp.cjs", ".pnp.loader.mjs", ".pnpmfile.cjs",
    ".pre-commit-config.yaml", ".profile", ".ripgreprc", ".yarnrc", ".yarnrc.yml", ".zlogin", ".zlogout", ".zprofile",
    ".zshenv", ".zshrc", "bunfig.toml", "gradle-wrapper.properties", "lefthook.yaml", "lefthook.yml",
    "maven-wrapper.properties", "pyrightconfig.json",
))  # fmt: skip


class FileAccess:
    def __init__(self, ruling: Ruling) -> None:
        self._ruling = ruling
        self._env = ruling.env
        self._found: dict[tuple[str, str, tuple[str, ...], bool], bool] = {}
        added = ruling.stack.typed(("permissions", "additionalDirectories"), list)
        self.folders = [self._env.cwd, *(name for folder in added for name in self._names(folder))]

    @cached_property
    def _patterns(self) -> dict[str, list[path_rules.Pattern]]:
        found: dict[str, list[path_rules.Pattern]] = {"Read": [], "Edit": []}
        seen = set()  # a repeated pattern keeps its first place, so it does not undo a !pattern
        for rule in self._ruling.rules:
            identity = rule.layer, rule.list_name, rule.tool, (rule.content or "").removeprefix("./")
            if rule.content and rule.tool in found and identity not in seen:
                seen.add(identity)
                found[rule.tool] += path_rules.patterns(self._env, rule)
        return found

    @cached_property
    def has_read_denials(self) -> bool:
        return any(rule.tool == "Read" and rule.list_name == "deny" and rule.content for rule in self._ruling.rules)

    def _names(self, written: str) -> list[str]:
        """A path, and where it leads if it passes a link."""
        path = self._env.absolute(self._env.expand_home(written))
        return list(dict.fromkeys([path, self._env.real(path)]))

    def consult(self, tool: str, written: str, lists: tuple[str, ...], is_certain: bool = True) -> bool:
        """Note the rules for a path; true if allow rules cover both it and its target."""
        question = tool, written, lists, is_certain
        if question not in self._found:
            candidates = [pattern for pattern in self._patterns[tool] if pattern.rule.list_name in lists]
            note, names = self._ruling.note, self._names(written)
            allowed = [note(path_rules.matching(candidates, name), name, is_certain) for name in names]
            self._found[question] = all(allowed)
        return self._found[question]

    def is_inside(self, written: str) -> bool:
        return all(any(inside(name, folder) for folder in self.folders) for name in self._names(written))

    def read(self, written: str, by_command: bool = False) -> None:
        allowed = self.consult("Read", written, ("deny", "allow") if by_command else rule_syntax.LISTS)
        if self.is_inside(written):
            return
        if by_command:  # only where a link leads counts
            allowed = self.consult("Read", self._names(written)[-1], ("allow",))
        is_own = any(inside(name, places.personal_folder(self._env)) for name in self._names(written))
        if self._ruling.is_on("blockReadsOutsideWorkingDirectories"):
            reason = f"blockReadsOutsideWorkingDirectories is on, and {written} is outside."
            is_certain = not is_own and not self._ruling.stack.value(("permissions", "blockReadsExemptPaths"), None)
            self._ruling.object(reason, Grade.GUARDED if by_command else Grade.DENIED, is_certain)
        elif not allowed and (by_command or not self._may_edit(written)):
            reason = f"No rule in force allows reading {written}, which is outside the working directories."
            self._ruling.object(reason, is_certain=not is_own or written.endswith(".json"))

    def copy_from(self, written: str) -> None:
        """Outside the working directories, even cp's source needs an Edit rule."""
        self.consult("Read", written, ("deny",))
        self.protect(written)
        if not self.is_inside(written) and not self.consult("Edit", written, ("allow",)):
            self._ruling.object(f"No Edit rule allows copying {written}, which is outside the working directories.")

    def _may_edit(self, written: str) -> bool:
        """An Edit rule that allows a file also allows reading it."""
        stricter = [pattern for pattern in self._patterns["Edit"] if pattern.rule.list_name != "allow"]
        is_restricted = any(path_rules.matching(stricter, name) for name in self._names(written))
        return not is_restricted and self.consult("Edit", written, ("allow",))

    def write(self, written: str, by_command: bool = False, inside_is_enough: bool = False) -> None:
        allowed = self.consult("Edit", written, ("deny", "allow") if by_command else rule_syntax.LISTS)
        is_inside = self.is_inside(written)
        if not by_command:
            self.consult("Read", written, ("deny",))
            if self._env.is_link(self._names(written)[0]):
                reason = f"{written} is a symbolic link, which Claude Code's tools never write."
                self._ruling.object(reason, Grade.DENIED)
        if not is_inside and self._ruling.is_on("blockWritesOutsideWorkingDirectories"):
            reason = f"blockWritesOutsideWorkingDirectories is on, and {written} is outside."
            self._ruling.object(reason, Grade.GUARDED if by_command else Grade.DENIED, is_certain=not by_command)
        self.protect(written)
        if not allowed and not (is_inside and (inside_is_enough or self._ruling.mode == "acceptEdits")):
            where = "" if is_inside else ", which is outside the working directories"
            self._ruling.object(f"No rule in force allows writing {written}{where}.")

    def protect(self, written: str) -> None:
        names = self._names(written)
        if any(map(_is_protected, names)):
            is_memory = bool(re.search(r"/\.claude/(agent-memory|projects|plans)/", names[0]))
            self._ruling.object(f"{written} is protected: no rule approves a change.", Grade.PROTECTED, not is_memory)
        elif len(names) > 1 and not self.is_inside(written):
            self._ruling.object(f"{written} leads outside through a link.", Grade.PROTECTED, is_certain=False)


def _is_protected(path: str) -> bool:
    path = path.lower().replace(os.sep, "/").replace("/.claude/worktrees/", "/")
    steps = path.split("/")
    is_ambiguous_on_windows = path.endswith((".", " ")) or bool(re.search(r"~\d", path))
    is_listed = steps[-1] in _PROTECTED_FILES or not _PROTECTED.isdisjoint(steps) or "/.config/git/" in path
    return is_listed or is_ambiguous_on_windows
