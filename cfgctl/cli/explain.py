"""cfgctl explain"""

from __future__ import annotations

from cfgctl import keys
from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import answer
from cfgctl.core.program import Program
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Refused, Table


def run(given: Given) -> int:
    if sum(asked is not None for asked in (given.key, given.shell_command, given.call)) > 1:
        raise Refused("give one of KEY, --command and --call")
    context = Context(given)
    context.env.unread = {}
    key = keys.parse(given.key) if given.key is not None else ()
    programs = context.meant(key)
    if given.call is not None and not context.is_chosen:
        able = [each for each in context.programs if _judges(each, given.call)] or context.programs
        programs = [each for each in able if each.part("places").configured(context.env)] or able[-1:]
    page, documents, status = context.page, [], 0
    for program in programs:
        stack = program.load(context.env)
        answer.refuse_if_unread(stack)
        page.gap()
        if given.shell_command is not None or given.call is not None:
            documents.append(_decision(given, context, stack))
            status |= not stack.loads
            continue
        found = answer.Answer(stack, key)
        status |= not stack.loads or (bool(key) and found.value is MISSING)
        if given.json:
            from cfgctl.render import machine

            documents.append(machine.explanation(page, found))
        else:
            from cfgctl.render import explanation

            explanation.show(page, found, name_program=context.is_chosen or len(programs) > 1)
    page.finish(documents if given.json else None)
    context.warn_of_unread()
    return status


def _judges(program: Program, call: str) -> bool:
    prefix = getattr(program.part("commands"), "TOOL_PREFIX", None)
    return prefix is not None and call.strip().startswith(prefix)


def _decision(given: Given, context: Context, stack: Stack) -> Table:
    from cfgctl.core.assets import Decision
    from cfgctl.render import decision as render

    commands, title = stack.program.part("commands"), stack.program.title
    if not commands or (given.call is not None and not hasattr(commands, "decide_call")):
        raise Refused(f"cfgctl cannot tell how {title} decides that")
    subject = given.shell_command if given.call is None else given.call
    if answer.obstacles(stack):
        decision = Decision(None, f"{title} does not start.")
    else:
        decision = commands.decide(stack, subject) if given.call is None else commands.decide_call(stack, subject)
    render.show(context.page, stack, subject, decision)
    return render.document(context.page, stack, decision)
