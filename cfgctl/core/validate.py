"""Running every check, on what applies here or on given files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cache, partial

from cfgctl import keys
from cfgctl.core import assets, check, discover, git, parallel
from cfgctl.core.env import NO_HOME, Env, inside
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.program import Program
from cfgctl.secrets import exposure

_PROSE_KINDS = ("instructions", "skills", "rules", "config", "stray")
_SEVERITIES = ("error", "warning", "note")
Job = tuple[Program, str, list[tuple[str, str]]]  # a program, a kind of file, and the (layer, path) files
Done = tuple[str, list[Finding]]


class Result:
    def __init__(self, env: Env) -> None:
        self.files: set[str] = set()
        self.waived = self.excluded = 0
        self._real = cache(env.real)
        self._findings: dict[object, Finding] = {}

    def add(self, program: str, findings: Iterable[Finding]) -> list[Finding]:
        """Returns those not seen before."""
        new = []
        for finding in findings:
            finding.program = program
            origin = finding.origin
            identity = (
                origin.file and self._real(origin.file),
                origin.position,
                origin.key,
                finding.code,
                finding.message,
            )
            if self._findings.setdefault(identity, finding) is finding:
                new.append(finding)
        return new

    def add_unchecked(self, causes: dict[str, str]) -> None:
        told = {finding.origin.file for finding in self._findings.values()}
        for path, why in causes.items():
            finding = Finding("warning", "unchecked-file", Origin("project", file=path), f"this was not checked: {why}")
            self.add("", [] if path in told else [finding])

    def waive(self, waivers: list[str]) -> None:
        kept = {identity: found for identity, found in self._findings.items() if not _is_waived(found, waivers)}
        self._findings, self.waived = kept, len(self._findings) - len(kept)

    @property
    def findings(self) -> list[Finding]:
        return sorted(
            self._findings.values(),
            key=lambda found: (
                found.origin.file or "",
                found.origin.position or (0, 0),
                _SEVERITIES.index(found.severity),
            ),
        )


def here(env: Env, programs: list[Program], chosen: bool) -> Result:
    """Everything that applies in this folder. A project is also checked as it would be once trusted."""
    result, unread = Result(env), dict[str, str]()
    env = env.but(unread=unread)
    for program in programs:
        places = program.part("places")
        stack = program.load(env)
        listed = [asset for asset in assets.listed(stack) if asset.exists]
        is_in_use = chosen or places.configured(env)
        if not (is_in_use or any(places.classify(env, asset.file) for asset in listed)):
            continue
        found = check.findings(stack)
        result.add(program.name, (each for each in found if is_in_use or env.exists(each.origin.file or "")))
        result.add(program.name, (finding for asset in listed for finding in asset.findings))
        result.files.update(asset.file for asset in listed)
        settings = {layer.path for layer in stack.layers}
        for asset in (each for each in listed if each.kind in _PROSE_KINDS and each.file not in settings):
            result.add(program.name, exposure.in_other_file(env, asset.layer, asset.file))
        for other, condition, severity in program.other_launches(stack):
            variant = program.load(other)
            listed = [asset for asset in assets.listed(variant) if asset.exists]
            result.files.update(asset.file for asset in listed)
            found = [*check.findings(variant), *(finding for asset in listed for finding in asset.findings)]
            for finding in result.add(program.name, found):
                finding.cost = finding.cost and f"{finding.cost} {condition}".strip()
                finding.severity = max(finding.severity, severity, key=_SEVERITIES.index)
    result.add_unchecked({path: why for path, why in unread.items() if discover.could_matter(env, programs, path)})
    return result


def for_paths(env: Env, paths: list[str]) -> Env:
    """A home folder that is checked as a repository is judged as any other clone of it would be."""
    is_whole_home = any(inside(env.real(env.home), env.real(env.absolute(path))) for path in paths)
    return env.alone().but(home=NO_HOME) if is_whole_home and git.root(env, env.home) else env.alone()


def of_files(env: Env, found: discover.Found, progress: Callable[[Iterable[Done], int], Iterable[Done]]) -> Result:
    """Only these files, as if trusted."""
    env = env.but(only_checking=True)
    result, jobs = Result(env), list[Job]()
    result.files, result.excluded = found.distinct, found.excluded
    for program, kinds in found.files.items():
        for kind, files in kinds.items():
            jobs += [
                (program, kind, group)
                for group in (discover.groups(program, files) if kind == "config" else _by_owner(files))
            ]
    for name, findings in progress(parallel.results(partial(_check, env), jobs), len(jobs)):
        result.add(name, findings)
    result.add_unchecked(found.unchecked)
    return result


def _by_owner(files: list[tuple[str, str]]) -> Iterable[list[tuple[str, str]]]:
    """Files under one hidden folder are checked together, since their names can clash."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for layer, path in files:
        groups.setdefault(path.rpartition(os.sep + ".")[0] or os.path.dirname(path), []).append((layer, path))
    return groups.values()


def _check(env: Env, job: Job) -> Done:
    program, kind, files = job
    if kind == "config":
        findings = check.findings(program.load_files(env, files))
    else:
        findings = list(program.part("files").check_files(env, kind, files))
        findings += [found for file in files if kind in _PROSE_KINDS for found in exposure.in_other_file(env, *file)]
    for finding in findings:
        finding.origin.pin()
    env.forget()  # so that memory does not grow with the number of files
    return program.name, findings


def _is_waived(finding: Finding, waivers: list[str]) -> bool:
    """A waiver is CODE, or CODE:KEY for that key and all below it."""
    for waiver in waivers:
        code, _, key = waiver.partition(":")
        if code == finding.code:
            written = keys.dotted(finding.origin.key)
            wanted = key if not key or "[" in key else keys.dotted(keys.parse(key))
            if not key or written == wanted or written.startswith((wanted + ".", wanted + "[")):
                return True
    return False
