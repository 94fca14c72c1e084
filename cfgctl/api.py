"""What cfgctl's commands do, as functions. docs/api.md shows them in use.

Each returns frozen, masked results or raises Refused. None prints, exits, or remembers a file from an earlier call.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from cfgctl import programs
from cfgctl.model import Code, Refused, Scope, Severity, State, Tier, Verdict, keys, scope
from cfgctl.results import reading
from cfgctl.results.reading import Explanation, Value
from cfgctl.results.request import Diagnostic, Options, Request, Words, words
from cfgctl.secrets import mask

# Reading needs none of these, and importing them would add half to its time.
if TYPE_CHECKING:
    from cfgctl.model.answers import Answers
    from cfgctl.results.checking import Progress, Validation
    from cfgctl.results.migrating import MigrationResult
    from cfgctl.results.rules_and_files import Judgement, Listing
    from cfgctl.results.writing import EditResult, InitResult, Plan, Result, UndoResult
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(name)
        from cfgctl.results import checking, migrating, rules_and_files, writing

        return (vars(checking) | vars(migrating) | vars(rules_and_files) | vars(writing))[name]


__all__ = [
    "Answers", "Code", "Diagnostic", "EditResult", "Explanation", "InitResult", "Judgement", "Listing",
    "MigrationResult", "Options", "Plan", "Refused", "Scope", "Severity", "State", "Tier", "Typed", "UndoResult",
    "Validation", "Value", "Verdict", "apply", "decide", "explain", "files", "forget_last_write", "get",
    "plan_and_apply", "plan_init", "plan_migration", "plan_set", "plan_unset", "resolve", "undo", "validate",
]  # fmt: skip
_USUAL = Options()
Layer = Scope | str | None


class Typed(NamedTuple):
    """A value as text, to be read as the key's type, or else as JSON."""

    text: str
    is_json: bool = False

    def __repr__(self) -> str:
        return "Typed(…)"  # the text may be a secret


def resolve(options: Options = _USUAL) -> list[Explanation]:
    """The layers and every value that is set, for each program in use."""
    return explain(None, options)


def explain(key: str | None, options: Options = _USUAL) -> list[Explanation]:
    """A value with its evidence, for each program that the key could be about."""
    with Request(options) as request:
        parsed = () if key is None else keys.parse(key)
        stacks = [reading.resolved(request, program) for program in request.meant(parsed)]
        names_program = request.is_chosen or len(stacks) > 1
        return request.screened([reading.explanation(request, stack, parsed, names_program) for stack in stacks])


def get(key: str | None, options: Options = _USUAL, *, layer: Layer = None) -> Value:
    """The value alone, never a stand-in for it. With no key, the whole configuration, masked."""
    with Request(options) as request:
        return reading.value(request, () if key is None else keys.parse(key), scope(layer))


def decide(subject: str, options: Options = _USUAL, *, is_call: bool = False) -> list[Judgement]:
    """Whether a shell command, or a call such as Read(.env), would be allowed."""
    from cfgctl.results.rules_and_files import judgement, judges_of

    with Request(options) as request:
        meant = judges_of(request, subject) if is_call else request.meant()
        return request.screened([judgement(request, program, subject, is_call) for program in meant])


def files(kind: str | None = None, options: Options = _USUAL) -> list[Listing]:
    from cfgctl.results.rules_and_files import listings

    with Request(options) as request:
        return request.screened(listings(request, kind))


def validate(
    paths: Words = (),
    options: Options = _USUAL,
    *,
    layer: Layer = None,
    ignore: Words = (),
    processes: int = 1,
    progress: Progress | None = None,
) -> Validation:
    from cfgctl.checks.policy import Policy
    from cfgctl.results import checking

    with Request(options) as request:
        policy = Policy(request.env, words(ignore))
        if paths:
            return request.screened(checking.of_paths(request, policy, words(paths), scope(layer), processes, progress))
        if layer:
            raise Refused("--layer says what the given files are", "Name the files to check.")
        return request.screened(checking.here(request, policy))


def plan_set(
    key: str,
    value: object,
    options: Options = _USUAL,
    *,
    action: Literal["set", "add", "remove"] = "set",
    layer: Layer = None,
    file: str | None = None,
    force: bool = False,
) -> Plan[EditResult]:
    """`add` and `remove` take one item of a list. A value is plain data, or Typed text."""
    from cfgctl.edit import values
    from cfgctl.results import writing

    with Request(options) as request:
        setting = writing.setting(request, keys.parse(key), scope(layer), file, force)
        change = {"set": setting.put, "add": setting.add, "remove": setting.remove}[action]
        if not isinstance(value, Typed):
            return writing.edit_plan(request, "set", change(values.plain(value)))
        spec = setting.spec.child(0) if setting.spec and action != "set" else setting.spec
        read = values.from_json(value.text) if value.is_json else values.typed(value.text, spec)
        return writing.edit_plan(request, "set", change(read))


def plan_unset(
    key: str, options: Options = _USUAL, *, layer: Layer = None, file: str | None = None, force: bool = False
) -> Plan[EditResult]:
    from cfgctl.results.writing import edit_plan, setting

    with Request(options) as request:
        return edit_plan(request, "unset", setting(request, keys.parse(key), scope(layer), file, force).drop())


def plan_migration(
    paths: Words = (), options: Options = _USUAL, *, layer: Layer = None, unsafe: bool = False
) -> Plan[MigrationResult]:
    from cfgctl.results.migrating import migration_plan

    with Request(options) as request:
        return migration_plan(request, words(paths), scope(layer), unsafe)


def plan_init(answers: Answers, options: Options = _USUAL, *, names: Words = ()) -> Plan[InitResult]:
    """Without the `names` of programs, those in use here are set up."""
    from cfgctl.results.writing import init_plan

    with Request(options) as request:
        if request.is_chosen:
            request.programs[0].check_layer(answers.layer)
        chosen = [program for program in request.programs if program.name in words(names)]
        if len(chosen) < len(set(names)):
            raise Refused(f"the programs here are {', '.join(program.name for program in request.programs)}")
        return init_plan(request, chosen or request.meant((), answers.layer), answers)


def apply(plan: Plan[Result]) -> Result:
    """Write a plan, unless its files have changed since it was made."""
    return plan_and_apply(lambda _: plan, plan.options)


def plan_and_apply(make_plan: Callable[[Options], Plan[Result]], options: Options) -> Result:
    """Other writers wait while the plan is made, so calls made at once all land."""
    from cfgctl.edit.history import History

    warnings: list[str] = []
    with Request(options) as request, (history := History(request.env)).locked(warnings.append):
        if (plan := make_plan(options)).options != options:
            raise Refused("the plan was made with other options")
        return plan.commit(history, warnings)


def undo(options: Options = _USUAL, *, dry_run: bool = False) -> UndoResult:
    from cfgctl.edit.history import History
    from cfgctl.results.writing import UndoResult, file_change

    with Request(options) as request, (history := History(request.env)).locked(None):
        done = history.last() if dry_run else history.undo()
        # A record does not say whose files it holds, so every program's catalog masks them.
        changes = [file_change(request, change, programs.ALL) for change in done.changes]
        result = UndoResult(bool(changes) and not dry_run, mask.text(done.command), changes, done.untouched)
        return request.screened(result)


def forget_last_write(options: Options = _USUAL) -> None:
    from cfgctl.edit.history import History

    with Request(options) as request, (history := History(request.env)).locked(None):
        history.forget()
