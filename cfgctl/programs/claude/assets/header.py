"""The front matter of a Markdown file, as Claude Code reads and repairs it."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from cfgctl.catalog import Fault, ShapeCheck
from cfgctl.model import Code, Problem, Table, keys
from cfgctl.programs.claude import PROGRAM
from cfgctl.programs.claude.settings.guards import GUARD_EVENTS
from cfgctl.resolve import Finding, Origin, error, warning
from cfgctl.resolve.assets import Asset
from cfgctl.system import MIB, Env

# It closes at the next three dashes, even in the middle of a line.
_FENCED = re.compile(r"\ufeff?(---[^\S\n]*\n)(.*?)---", re.S)
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")


class Header(NamedTuple):
    asset: Asset
    body: str
    fields: Table
    lines: Mapping[str, int]
    problem: Problem | None = None  # the YAML cannot be read, so there are no fields

    def origin(self, name: str) -> Origin:
        return self.asset.origin(self.lines.get(name, 1))

    def text(self, name: str) -> str:
        return str(keys.typed(self.fields, (name,), str))

    def words(self, name: str) -> list[str]:
        """A list, or text split at the commas and spaces that stand outside brackets."""
        given = self.fields.get(name)
        texts = [each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str)]
        return [word for text in texts for word in re.findall(r"(?:[^\s,({]|\([^)]*\)?|\{[^}]*\}?)+", text)]

    def warn(self, code: Code, name: str, message: str, hint: str | None = None) -> None:
        self.asset.findings.append(warning(code, self.origin(name), message, hint))

    def warn_of_near_misses(self, known: Collection[str]) -> None:
        by_letters = {_letters(name): name for name in known}
        for name in self.fields:
            if (meant := by_letters.get(_letters(name))) and meant not in self.fields:
                self.warn(Code.UNKNOWN_KEY, name, f"Claude Code ignores the field {name}", f"Did you mean {meant}?")

    def bad_yaml(self, cost: str) -> Iterator[Finding]:
        if self.problem:
            self.asset.broken, self.asset.reason = True, self.problem.message
            origin = self.asset.origin(self.problem.line)
            yield warning(Code.SYNTAX, origin, self.problem.message, self.problem.hint, cost)


def _letters(name: str) -> str:
    return re.sub("[-_]", "", name).lower()


def broken_guards(holder: Table) -> list[Fault]:
    """The faults in hooks that guard a tool call, which cost more than themselves."""
    hooks = keys.typed(holder, ("hooks",), dict)
    guards = {event: hooks[event] for event in GUARD_EVENTS if hooks.get(event) is not None}
    return ShapeCheck({"hooks": guards}, PROGRAM.catalog.spec()).faults


def read(env: Env, asset: Asset, largest: int = MIB) -> Header | None:
    """None for a file that Claude Code passes over, which the asset then says."""
    status = env.files.status(asset.file)
    if status and status.size > largest:
        message = f"the file is larger than {largest:,} bytes, the most that Claude Code reads"
        asset.rejected(error(Code.UNREADABLE_FILE, asset.origin(), message))
        return None
    try:
        content = env.read(asset.file) if env.is_file(asset.file) else None
        if content is not None:
            return _parse(asset, content.decode(errors="replace"))
        asset.passed_over("it is not a regular file, or it is a link to nothing")
    except Problem as problem:
        asset.rejected(error(problem.code, asset.origin(), problem.message))
    return None


def _parse(asset: Asset, text: str) -> Header:
    from cfgctl.formats import frontmatter

    if not (fenced := _FENCED.match(text)):
        return Header(asset, text, {}, {})
    header = Header(asset, text[fenced.end() :].replace("\ufeff", ""), {}, {})
    spaced = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), fenced[2])
    for attempt in (fenced[2], *[spaced] * ("\r\n" in spaced), _repaired(spaced)):
        try:
            fields, lines = frontmatter.plain("\n" + attempt)  # a blank line for the dashes keeps the line numbers
        except Problem as problem:
            if problem.code is Code.OVER_LIMIT:
                raise
            header = header._replace(problem=problem)
            continue
        lost = re.match(r"[^\n]*\n(?:[ \t-].*\n)*([\w-]+): (?:.*\n)+?---", header.body)
        if lost and not fenced[2].endswith("\n") and fenced[2]:
            message = f"three dashes end the front matter here, so {lost[1]} and the fields after it are not read"
            origin = asset.origin(fenced[0].count("\n") + 1)
            asset.findings.append(warning(Code.SYNTAX, origin, message, "Write the text without ---."))
        return Header(asset, header.body, fields, lines)
    return header


def _is_yaml(text: str) -> bool:
    from cfgctl.formats import frontmatter

    try:
        frontmatter.plain(text)
    except Problem:
        return False
    return True


def _repaired(text: str) -> str:
    """Claude Code's last try: it quotes top-level values that hold a YAML sign."""

    def quoted(line: re.Match[str]) -> str:
        value = line[2]
        is_quoted = value[0] in "\"'" and value[-1] == value[0]
        is_spared = "\r\n" in text and value[0] in "\"'!"  # as seen with CRLF line ends
        is_sound = is_quoted or is_spared or (value[0] == "[" and _is_yaml(value))
        return f"{line[1]}: {keys.string(value)}" if _NEEDS_QUOTES.search(value) and not is_sound else line[0]

    return re.sub(r"(?m)^([A-Za-z_-]+):[^\S\n]+(\S.*)$", quoted, text.replace("\r\n", "\n"))
