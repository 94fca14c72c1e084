"""cfgctl validate"""

from __future__ import annotations

from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import discover, validate
from cfgctl.core.policy import Policy
from cfgctl.model import Refused
from cfgctl.render import reports


def run(given: Given) -> int:
    context = Context(given)
    env, policy = context.env, Policy(context.env, given.ignore)
    if given.paths:
        env, context.page.checks_paths = validate.for_paths(env, given.paths), True
        context.page.placing = ["--program", given.program] * bool(given.program) + ["--layer", given.layer] * bool(
            given.layer
        )
        found = discover.find(env, context.programs, given.paths, given.layer, context.is_chosen, policy.excludes)
        result = validate.of_files(env, found, reports.with_progress)
    elif given.layer:
        raise Refused("--layer says what the given files are", "Name the files to check.")
    else:
        result = validate.here(env, context.programs, context.is_chosen)
    result.waive(policy.waivers)
    report = reports.FORMATS["json" if given.json else given.format or "text"]
    report(context.page, result, {program.name: program for program in context.programs})
    failing = ("error", "warning") if given.strict else ("error",)
    return any(finding.severity in failing for finding in result.findings)
