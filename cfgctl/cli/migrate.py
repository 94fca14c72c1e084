"""cfgctl migrate"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext

from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import answer, discover
from cfgctl.core.history import History
from cfgctl.core.policy import Policy
from cfgctl.migrate.run import Migration
from cfgctl.model import Refused
from cfgctl.render import migration as render


def run(given: Given) -> int:
    if given.write and given.check:
        raise Refused("give --write or --check, not both")
    context = Context(given)
    history = History(context.env)
    with history.locked(context.page.warn) if given.write else nullcontext():
        outcomes = [migration.outcome(given.unsafe, given.write) for migration in _migrations(given, context)]
        changes = [change for outcome in outcomes for change in outcome.changes]
        if given.write:
            history.commit(changes, "migrate", context.page.warn)
    context.page.is_receipt = given.write
    render.show(context.page, outcomes, given.write, given.unsafe, given.json)
    return bool(given.check and changes)


def _migrations(given: Given, context: Context) -> Iterator[Migration]:
    env = context.env
    if not given.paths:
        for program in context.programs:
            answer.refuse_if_unread(program.load(env))
            yield Migration(program, env)
        return
    found = discover.find(env, context.programs, given.paths, given.layer, context.is_chosen, Policy(env, []).excludes)
    for path, why in found.unchecked.items():
        context.page.warn(f"{context.page.path(path)} is left out: {why}")
    for program, kinds in found.files.items():
        yield Migration(program, env, kinds)
