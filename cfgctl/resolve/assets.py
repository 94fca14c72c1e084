"""The files that a program looks at, and the kinds that they come in."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Generic, NamedTuple

from cfgctl.model import Code, LayerState, PlacedFile, Scope
from cfgctl.resolve.findings import Finding, Origin, warning
from cfgctl.resolve.program import F, Program
from cfgctl.resolve.stack import Resolution
from cfgctl.system import Env


class Part(NamedTuple):
    """One thing in a file: a hook, a server, a role."""

    name: str
    state: str  # a word or two for the user
    on: bool
    line: int | None = None


class Budget(NamedTuple):
    """In bytes: what earlier files spent, what this one takes, its size, and the whole budget."""

    before: int
    taken: int
    size: int
    whole: int


@dataclass(eq=False, repr=False)
class Asset:
    """It starts as loaded and active, until something says otherwise."""

    kind: str
    file: str
    layer: Scope
    name: str | None = None
    exists: bool = True
    loaded: bool = True  # the program took something from it
    active: bool = True  # and that has an effect now
    truncated: bool = False
    broken: bool = False
    stops_session: bool = False
    reason: str | None = None
    budget: Budget | None = None
    parts: list[Part] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def passed_over(self, reason: str, code: Code | None = None, hint: str | None = None) -> Asset:
        """Mark the file as not read. With a code, validate warns of that."""
        self.loaded = self.active = False
        self.reason = reason
        if code:
            self.findings.append(warning(code, self.origin(), f"this file is not read: {reason}", hint))
        return self

    def rejected(self, *findings: Finding) -> Asset:
        self.passed_over(findings[0].message).broken = True
        self.findings += findings
        return self

    def origin(self, line: int = 1, column: int = 1) -> Origin:
        return Origin(self.layer, path=self.file, at=(line, column))


@dataclass(frozen=True, eq=False, repr=False)
class AssetKind(Generic[F]):
    """A kind of file. files, validate, completion and the pre-commit pattern all follow from a program's list."""

    name: str
    find: Callable[[Resolution[F]], Iterable[Asset]] | None = None  # in a launch, in load order
    check_alone: Callable[[Env, Sequence[PlacedFile]], Iterable[Asset]] | None = None  # None for settings files
    paths: Mapping[str, Scope] = field(default_factory=dict)  # regular expressions for a path's end, with its layer
    samples: Sequence[str] = ()  # file names that fit `paths`, to tell whether a linked folder is worth following
    is_prose: bool = False  # it has no keys, so it is searched for secrets as text
    members: Callable[[Env, str], Iterable[str]] | None = None  # more files of this kind, that a manifest brings in


def never_read(kind: str, path: str, layer: Scope, why: str, hint: str | None = None) -> Asset:
    return Asset(kind, path, layer).passed_over(why, Code.UNREAD_FILE, hint)


def listed(stack: Resolution, kind: str | None = None) -> list[Asset]:
    finders = (each.find for each in stack.program.kinds if each.find and kind in (None, each.name))
    return [asset for find in finders for asset in find(stack)]


def classify(program: Program, env: Env, path: str) -> tuple[AssetKind, Scope] | None:
    """The kind and layer of a file, going by its path. The personal folder is laid out like a project's."""
    pattern, places = _patterns(program)
    personal = env.once(
        (classify, program, env.home, env.isolated), lambda: program.places.personal_folder(env) + os.sep
    )
    below = f"{program.places.PROJECT_FOLDER}/{path[len(personal) :]}" if path.startswith(personal) else ""
    own = below and pattern.fullmatch(below.replace(os.sep, "/"))
    found = own or pattern.search(path.replace(os.sep, "/"))
    if not found:
        source = "dot_" in path and re.search(rf"[/\\_]dot_{program.places.PROJECT_FOLDER[1:]}[/\\]([^/\\]+)\Z", path)
        return as_personal(program, source[1].removeprefix("private_")) if source else None  # as chezmoi names it
    kind, layer = places[int(str(found.lastgroup)[1:])]
    return kind, Scope.USER if own and layer is Scope.PROJECT else layer


def as_personal(program: Program, name: str) -> tuple[AssetKind, Scope] | None:
    """What a settings file of this name would be, if it lay in the personal folder."""
    pattern, places = _patterns(program)
    found = pattern.fullmatch(f"{program.places.PROJECT_FOLDER}/{name}")
    kind, layer = places[int(str(found.lastgroup)[1:])] if found else (None, None)
    is_read = kind is program.kinds[0] and layer in (Scope.PROJECT, Scope.PROFILE)
    return (program.kinds[0], Scope.PROFILE if layer is Scope.PROFILE else Scope.USER) if is_read else None


def could_lie_in(program: Program, env: Env, folder: str) -> list[str]:
    """The sample names that would be files of the program in this folder."""
    names = (name for kind in program.kinds for name in kind.samples)
    return [name for name in names if classify(program, env, os.path.join(folder, name))]


def could_matter(program: Program, env: Env, path: str) -> bool:
    return bool(classify(program, env, path) or could_lie_in(program, env, path))


@cache
def _patterns(program: Program) -> tuple[re.Pattern[str], list[tuple[AssetKind, Scope]]]:
    rows = [(pattern, kind, layer) for kind in program.kinds for pattern, layer in kind.paths.items()]
    either = "|".join(f"(?P<p{number}>{row[0]})" for number, row in enumerate(rows))
    return re.compile(f"(?:^|/)(?:{either})\\Z"), [row[1:] for row in rows]


def settings_files(stack: Resolution) -> Iterator[Asset]:
    faulty = {finding.origin.file: finding for finding in reversed(stack.findings) if finding.is_error}
    seen = set()
    for layer in stack.layers:
        if not layer.path or layer.path in seen:
            continue
        seen.add(layer.path)
        asset = Asset("config", layer.path, layer.name)
        asset.exists = layer.exists
        if layer.state != LayerState.ACTIVE:
            asset.passed_over(layer.reason if layer.reason and asset.exists else "there is no such file")
        if layer.path in faulty and asset.exists:
            asset.broken, asset.reason = True, faulty[layer.path].message
        yield asset
