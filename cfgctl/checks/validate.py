"""Running every check, on what applies here or on given files."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cfgctl.checks import common, exposure
from cfgctl.checks.discover import Given
from cfgctl.model import PlacedFile, Scope, Severity, keys
from cfgctl.resolve import Finding, Program, Resolution
from cfgctl.resolve.assets import classify
from cfgctl.system import git, inside
from cfgctl.system.env import NO_HOME, Env


class Job(NamedTuple):
    """Files that are checked together. It names its program and kind by position, so it can go to another process."""

    program: int
    kind: int
    files: list[PlacedFile]


def here(env: Env, program: Program, is_chosen: bool) -> tuple[set[str], list[Finding]]:
    """The files that apply in this folder, and their findings, also once trusted and with each profile."""
    stack = program.resolve(env)
    files, found = _with_assets(stack)
    if not (is_chosen or program.places.configured(env)):
        if not any(classify(program, env, file) for file in files):
            return set(), []
        found = [finding for finding in found if env.exists(finding.origin.file or "")]
    known = set(map(_identity, found))
    for other, condition, worst in _other_launches(stack):
        more_files, more = _with_assets(program.resolve(other))
        files |= more_files
        for finding in (finding for finding in more if _identity(finding) not in known):
            known.add(_identity(finding))
            severity = worst if finding.is_error else finding.severity
            found.append(finding._replace(severity=severity, cost=finding.cost and f"{finding.cost} {condition}"))
    return files, found


def _other_launches(stack: Resolution) -> Iterator[tuple[Env, str, Severity]]:
    """Each with the words for when it applies, and the severity that an error has there."""
    env = stack.env
    if stack.waits_for_trust:
        yield replace(env, trust_all=True), "once the project is trusted", Severity.ERROR
    for name in () if stack.named(Scope.PROFILE) else filter(keys.is_bare, stack.program.places.profiles(env)):
        yield replace(env, args=[*env.args, "--profile", name]), f"with --profile {name}", Severity.WARNING


def _with_assets(stack: Resolution) -> tuple[set[str], list[Finding]]:
    files, found = set(), common.findings(stack)
    for kind in stack.program.kinds:
        for asset in (asset for asset in (kind.find(stack) if kind.find else ()) if asset.exists):
            files.add(asset.file)
            found += asset.findings
            found += exposure.in_other_file(stack.env, asset.layer, asset.file) if kind.is_prose else ()
    return files, found


def _identity(finding: Finding) -> object:
    return finding.origin.file, finding.origin.at, finding.origin.key, finding.code, finding.message


def for_paths(env: Env, paths: Iterable[str]) -> Env:
    """A home folder that is checked as a repository is judged as any other clone of it would be."""
    is_whole_home = any(inside(env.real(env.home), env.real(env.absolute(path))) for path in paths)
    home = NO_HOME if is_whole_home and git.root(env, env.home) else env.home
    return replace(env.alone(), home=home, only_checking=True)


def jobs(programs: list[Program], files: dict[Program, Given]) -> list[Job]:
    return [
        Job(programs.index(program), list(program.kinds).index(kind), group)
        for program, kinds in files.items()
        for kind, placed in kinds.items()
        for group in (_by_owner(placed) if kind.check_alone else program.places.groups(placed))
    ]


def _by_owner(files: list[PlacedFile]) -> Iterable[list[PlacedFile]]:
    """Files under one hidden folder are checked together, since their names can clash."""
    groups: dict[str, list[PlacedFile]] = {}
    for file in files:
        groups.setdefault(file.path.rpartition(os.sep + ".")[0] or os.path.dirname(file.path), []).append(file)
    return groups.values()


def run(env: Env, program: Program, job: Job) -> list[Finding]:
    env, kind = replace(env, memo={}), program.kinds[job.kind]  # so that memory does not grow with the number of files
    if not kind.check_alone:
        return common.findings(program.resolve_files(env, job.files))
    found = [finding for asset in kind.check_alone(env, job.files) for finding in asset.findings]
    return found + [each for file in job.files if kind.is_prose for each in exposure.in_other_file(env, *file)]
