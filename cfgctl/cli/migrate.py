"""cfgctl migrate"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext

from cfgctl.cli.context import Context
from cfgctl.cli.table import Given
from cfgctl.core import answer, discover, launches, migrate
from cfgctl.core.history import History
from cfgctl.core.policy import Policy
from cfgctl.model import Refused
from cfgctl.render import migration as render


def run(given: Given) -> int:
    if given.write and given.check:
        raise Refused("give --write or --check, not both")
    context = Context(given)
    history = History(context.env)
    with history.locked() if given.write else nullcontext():
        outcomes = [migration.outcome(given.unsafe) for migration in _migrations(given, context)]
        changes = [change for outcome in outcomes for change in outcome.changes]
        if given.write:
            history.commit(changes, "migrate")
    render.show(context.page, outcomes, given.write, given.unsafe, given.json)
    return bool(given.check and changes)


def _migrations(given: Given, context: Context) -> Iterator[migrate.Migration]:
    env = context.env
    if not given.paths:
        for program in context.programs:
            answer.refuse_if_unread(program.load(env))
            yield launches.migration_here(program, env)
        return
    found = discover.find(env, context.programs, given.paths, given.layer, context.is_chosen, Policy(env, []).excludes)
    for program, kinds in found.items():
        yield from launches.migrations_of(program, env, kinds)
