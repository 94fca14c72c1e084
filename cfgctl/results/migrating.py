"""The result of migrate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from cfgctl.checks.discover import Search
from cfgctl.checks.policy import Policy
from cfgctl.migrate.run import Migration, Outcome
from cfgctl.migrate.situations import Situation
from cfgctl.model import Scope, Tier, keys
from cfgctl.results.reading import resolved
from cfgctl.results.request import Diagnostic, Place, Request, place
from cfgctl.results.writing import FileChange, Plan, Written, file_change
from cfgctl.secrets import mask


class Step(NamedTuple):
    program: str
    place: Place
    key: str | None
    tier: Tier
    why: str
    applied: bool


class ChangedValue(NamedTuple):
    """None stands for no value. `where` is empty for this launch, and otherwise says in which the value changes."""

    program: str
    title: str
    key: str
    before: Any
    after: Any
    where: str


class Obstacle(NamedTuple):
    """The worst error that a program has left."""

    title: str
    stops: bool
    where: str
    finding: Diagnostic


@dataclass(frozen=True)
class MigrationResult(Written):
    migrations: Sequence[Step]
    files: Sequence[FileChange]
    values: Sequence[ChangedValue]
    obstacles: Sequence[Obstacle]


def migration_plan(request: Request, paths: Sequence[str], layer: Scope | None, unsafe: bool) -> Plan[MigrationResult]:
    env, warnings = request.env, []
    if paths:
        search = Search(env, request.programs, layer, request.is_chosen, Policy(env).excludes).look_in(paths)
        warnings = [f"{request.short(path)} is left out: {why}" for path, why in search.left_out.items()]
        migrations = [Migration(program, env, given) for program, given in search.files.items()]
    else:
        migrations = [Migration(resolved(request, program).program, env) for program in request.programs]
    outcomes = {migration: migration.outcome(unsafe) for migration in migrations}
    changes = [change for outcome in outcomes.values() for change in outcome.changes]
    return Plan(request, "migrate", changes, partial(_result, request, outcomes, warnings))


def _result(
    request: Request, outcomes: dict[Migration, Outcome], warnings: list[str], written: bool
) -> MigrationResult:
    steps, files, values, obstacles = [], [], [], []
    for migration, outcome in outcomes.items():
        program, on_disk = migration.program, migration.provenance.on_disk
        root, afterwards = program.catalog.spec(), outcome.after if written else request.env
        for is_applied, proposals in ((True, outcome.applied), (False, outcome.left)):
            for each in proposals:
                origin = on_disk(each.origin, request.env if is_applied else afterwards)
                key = mask.text(keys.dotted(origin.key)) or None
                steps.append(Step(program.name, place(origin), key, each.tier, mask.text(each.why), is_applied))
        files += [file_change(request, change, [program]) for change in outcome.changes]
        for change in outcome.differences:
            before, after = (request.value(root, change.key, held) for held in (change.before, change.after))
            where = _where(migration, change.where)
            values.append(ChangedValue(program.name, program.title, keys.dotted(change.key), before, after, where))
        if outcome.obstacle:
            situation, error = outcome.obstacle
            error = error._replace(origin=on_disk(error.origin, afterwards), cost=None if error.fatal else error.cost)
            where = _where(migration, situation)
            obstacles.append(Obstacle(program.title, error.fatal, where, request.diagnostic(error, program)))
    return MigrationResult(written, steps, files, values, obstacles, warnings=warnings)


def _where(migration: Migration, situation: Situation) -> str:
    if not situation.is_real or situation.folder != migration.here.folder:
        return str(situation)
    return f"with {' '.join(situation.args)}" if situation.args and situation != migration.here else ""
