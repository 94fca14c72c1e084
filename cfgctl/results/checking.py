"""The result of validate."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cfgctl.checks import validate
from cfgctl.checks.discover import Search
from cfgctl.checks.policy import Policy
from cfgctl.model import Code, Scope, Severity
from cfgctl.resolve import Finding, Origin, warning
from cfgctl.results.request import Diagnostic, Options, Request, Words

Progress = Callable[[Iterable[list[Diagnostic]], int], Iterable[list[Diagnostic]]]  # wraps this many batches

_JOBS_IN_A_BATCH = 100
_BATCHES_WORTH_PROCESSES = 8


class Validation(NamedTuple):
    files: int
    waived: int
    excluded: int
    findings: Sequence[Diagnostic]
    first_file: str | None = None


def here(request: Request, policy: Policy) -> Validation:
    files, found = set[str](), []
    for program in request.programs:
        its_files, findings = validate.here(request.env, program, request.is_chosen)
        files |= its_files
        found += [request.diagnostic(finding, program) for finding in findings]
    return _validation(request, policy, files, found, request.unread(), excluded=0)


def of_paths(
    request: Request, policy: Policy, paths: Words, layer: Scope | None, processes: int, progress: Progress | None
) -> Validation:
    env = validate.for_paths(request.env, paths)
    search = Search(env, request.programs, layer, request.is_chosen, policy.excludes).look_in(paths)
    unlisted = {path: why for path, why in request.disk.unread.items() if path in search.folders}
    jobs = validate.jobs(request.programs, search.files)
    batches = [jobs[start : start + _JOBS_IN_A_BATCH] for start in range(0, len(jobs), _JOBS_IN_A_BATCH)]
    check, show = partial(_check, request.options, env.home, layer), progress or (lambda done, _: done)
    if processes > 1 and len(batches) >= _BATCHES_WORTH_PROCESSES:
        from concurrent.futures import ProcessPoolExecutor

        with ProcessPoolExecutor(processes) as pool:
            done = list(show(pool.map(check, batches), len(batches)))
    else:
        done = list(show(map(check, batches), len(batches)))
    unchecked = {path: why for path, why in unlisted.items() if not policy.excludes(path)} | search.left_out
    found = [each for batch in done for each in batch]
    return _validation(request, policy, search.distinct, found, unchecked, search.excluded)


def _check(options: Options, home: str, layer: Scope | None, jobs: list[validate.Job]) -> list[Diagnostic]:
    """It takes and returns only plain data, so that it can run in another process."""
    request = Request(options)
    placing = {"--program": options.program, "--layer": layer}
    request.placing = [word for flag, given in placing.items() if given for word in (flag, str(given))]
    env = replace(validate.for_paths(request.env, ()), home=home)
    work = ((job, request.programs[job.program]) for job in jobs)
    found = ((each, program) for job, program in work for each in validate.run(env, program, job))
    return [request.diagnostic(each if layer else _with_doubt(each), program) for each, program in found]


def _with_doubt(finding: Finding) -> Finding:
    """A path tells a project's file from a user's only by guess, and a dotfiles repository has the user's."""
    rests_on_layer = finding.origin.layer is Scope.PROJECT and finding.depends_on_layer
    hint = f"{finding.hint or ''} If this is a copy of a user's file, pass --layer user."
    return finding._replace(hint=hint) if rests_on_layer else finding


def _validation(
    request: Request, policy: Policy, files: set[str], found: list[Diagnostic], unchecked: dict[str, str], excluded: int
) -> Validation:
    told = {each.file for each in found}
    for path in unchecked.keys() - told:
        origin, message = Origin(Scope.PROJECT, path=path), f"this was not checked: {unchecked[path]}"
        found.append(request.diagnostic(warning(Code.UNCHECKED_FILE, origin, message), None))
    distinct: dict[object, Diagnostic] = {}
    for each in found:
        file = each.file and request.env.real(each.file)
        distinct.setdefault((file, each.line, each.column, each.code, each.message), each)
    kept = [each for each in distinct.values() if not policy.waives(each.code, each.key or "")]
    kept.sort(key=lambda each: (each.file or "", each.line or 0, each.column or 0, list(Severity).index(each.severity)))
    return Validation(len(files), len(distinct) - len(kept), excluded, kept, min(files, default=None))
