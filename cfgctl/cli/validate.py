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
        found = discover.find(env, context.programs, given.paths, given.layer, context.is_chosen, policy.excludes)
        result = validate.of_files(env, found, reports.with_progress)
    elif given.layer:
        raise Refused("--layer says what the given files are", "Name the files to check.")
    else:
        result = validate.here(env, context.programs, context.is_chosen)
    findings = [finding for finding in result.findings if not validate.is_waived(finding, policy.waivers)]
    report = reports.FORMATS["json" if given.json else given.format or "text"]
    report(context.page, findings, len(result.files), {program.name: program for program in context.programs})
    failing = ("error", "warning") if given.strict else ("error",)
    return any(finding.severity in failing for finding in findings)
