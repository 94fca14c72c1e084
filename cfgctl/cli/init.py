"""cfgctl init"""

from __future__ import annotations

import sys
from contextlib import nullcontext

from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import choice, plan
from cfgctl.core.env import Env
from cfgctl.core.history import History
from cfgctl.core.program import Program
from cfgctl.core.quickstart import Answers, Start, as_port
from cfgctl.model import Refused
from cfgctl.render import edit


def run(given: Given) -> int:
    context = Context(given)
    env, page = context.env, context.page
    able = [program for program in context.programs if program.part("quickstart")]
    port = None if given.port is None else as_port(given.port)
    if given.port is not None and port is None:
        raise Refused("--port takes a number from 0 to 65535")
    layer = given.layer or ("profile" if given.profile else None)
    if context.is_chosen:
        context.programs[0].check_layer(layer)
    able = [program for program in able if layer in (None, *program.layers)]
    programs = choice.configured(able, env)
    answers = Answers(given.preset or "", layer or "", given.trust, given.work_dir, port, given.token)
    if not given.yes:
        if given.json or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            hint = "Pass --yes, with any of --program, --preset cautious|balanced|ci and --layer user|project."
            raise Refused("there is no terminal to ask questions on", hint)
        from cfgctl.cli import prompts

        programs = prompts.ask(env, able, programs, answers)
    answers.preset, answers.layer = answers.preset or "balanced", answers.layer or "user"
    history = History(env)
    if not given.yes:
        starts = _plan(programs, env, answers)
        edit.preview(page, starts)
        page.finish(None)
        if given.dry_run or (any(start.changes for start in starts) and not prompts.confirm("Write this?")):
            return int(not given.dry_run)
    with nullcontext() if given.dry_run else history.locked(page.warn):
        if given.yes:
            starts = _plan(programs, env, answers)
            edit.preview(page, starts)
        changes = [change for start in starts for change in start.changes]
        if not given.dry_run:
            history.commit(changes, "init", page.warn)
            page.is_receipt = True
    stacks = [start.program.load(plan.preview(env, changes)) for start in starts]
    edit.started(page, starts, stacks, given.dry_run, given.json)
    return not all(stack.loads for stack in stacks)


def _plan(programs: list[Program], env: Env, answers: Answers) -> list[Start]:
    return [Start(program, env, answers) for program in programs]
