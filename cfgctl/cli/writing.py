"""The commands that write. Each returns its exit status."""

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, Typer
from typer.core import TyperCommand

from cfgctl import api
from cfgctl.cli import options as shared
from cfgctl.cli.options import examples, gathered, warn
from cfgctl.model import Refused, scope
from cfgctl.render import machine, writes
from cfgctl.render.page import Page, emit
from cfgctl.results.request import Options, Request

if TYPE_CHECKING:
    from cfgctl.results.writing import Plan, Result

commands = Typer()
Preset = Literal["cautious", "balanced", "ci"]
FirstLayer = Literal["user", "project", "local", "profile"]


class _TakesNegativeNumbers(TyperCommand):
    """Typer takes -5 for an option, so such a word is hidden behind a NUL, which no real argument can hold."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, [re.sub(r"^(?=-\d)", "\0", word) for word in args])
        ctx.params |= {name: held.removeprefix("\0") for name, held in ctx.params.items() if isinstance(held, str)}
        return rest


@commands.command(
    "set",
    cls=_TakesNegativeNumbers,
    epilog=examples(
        "cfgctl set sandbox_mode workspace-write",
        "cfgctl set permissions.deny --add 'Read(.env)' --layer project",
        """cfgctl set mcp_servers.docs '{command = "docs-server"}'""",
    ),
)
def set_key(
    key: shared.OneKey,
    value: Annotated[str, Argument(metavar="VALUE", help="The new value, or the item to add or remove.")],
    layer: shared.LayerToWrite = None,
    file: shared.File = None,
    dry_run: shared.DryRun = False,
    force: shared.Force = False,
    add: Annotated[bool, Option("--add", help="Add one item to a list.")] = False,
    remove: Annotated[bool, Option("--remove", help="Remove one item from a list.")] = False,
    from_json: Annotated[bool, Option("--from-json", help="Read VALUE as JSON.")] = False,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """Set a key, changing no other byte of the file.

    The value is read as the key's type and checked first. Put -- before a value that starts with a dash.
    """
    options = gathered(program, directory, args, profile, show_secrets, as_json)
    if add and remove:
        raise Refused("give --add or --remove, not both")
    action: Literal["set", "add", "remove"] = "add" if add else "remove" if remove else "set"
    typed = api.Typed(value, from_json)
    plan = partial(api.plan_set, key, typed, action=action, layer=layer, file=file, force=force)
    return _report(_run(plan, options, dry_run), options, as_json, writes.edit)


@commands.command("unset", epilog=examples("cfgctl unset model_reasoning_effort"))
def unset(
    key: shared.OneKey,
    layer: shared.LayerToWrite = None,
    file: shared.File = None,
    dry_run: shared.DryRun = False,
    force: shared.Force = False,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """Remove a key from one file.

    Comments stay. A table goes with its last key.
    """
    options = gathered(program, directory, args, profile, show_secrets, as_json)
    plan = partial(api.plan_unset, key, layer=layer, file=file, force=force)
    return _report(_run(plan, options, dry_run), options, as_json, writes.edit)


@commands.command("migrate", epilog=examples("cfgctl migrate", "cfgctl migrate --write --unsafe"))
def migrate(
    paths: shared.Paths = None,
    layer: shared.LayerOfPaths = None,
    write: Annotated[bool, Option("--write", help="Apply the migrations that keep behaviour.")] = False,
    unsafe: Annotated[bool, Option("--unsafe", help="Add those that change behaviour.")] = False,
    check: Annotated[bool, Option("--check", help="Exit 1 if --write would change anything.")] = False,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """Bring old or broken configuration up to date.

    Writes nothing unless asked. No migration loosens approvals, the sandbox or a permission rule.
    """
    options = gathered(program, directory, args, profile, show_secrets, as_json)
    if write and check:
        raise Refused("give --write or --check, not both")
    plan = partial(api.plan_migration, paths or (), layer=layer, unsafe=unsafe)
    done = _run(plan, options, dry_run=not write)
    return _report(done, options, as_json, partial(writes.migration, unsafe=unsafe)) or (check and bool(done.files))


@commands.command(
    "init", epilog=examples("cfgctl init", "cfgctl init --yes --program claude --layer project --preset cautious")
)
def init(
    yes: Annotated[bool, Option("--yes", "-y", help="Ask nothing.")] = False,
    preset: Annotated[Preset | None, Option(help="How much freedom the agent gets; balanced if not given.")] = None,
    layer: Annotated[FirstLayer | None, Option(help="Personal (user, local) or shared (project).")] = None,
    trust: Annotated[bool, Option("--trust", help="Also trust the project, where the program needs that.")] = False,
    work_dir: Annotated[str | None, Option(metavar="DIR", help="For a server: the folder that it serves.")] = None,
    port: Annotated[int | None, Option("--port", metavar="PORT", help="For a server: its port.")] = None,
    token: Annotated[bool, Option("--token", help="For a server: generate a conversation token.")] = False,
    dry_run: shared.DryRun = False,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """Set up a safe first configuration.

    Asks a few questions, shows the result and writes it. An existing file keeps all that it has.
    """
    options = gathered(program, directory, args, profile, show_secrets, as_json)
    answers = api.Answers(preset, scope(layer or ("profile" if profile else None)), trust, work_dir, port, token)
    if yes:
        plan = partial(api.plan_init, answers)
        done = _run(plan, options, dry_run)
    elif as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        hint = "Pass --yes, with any of --program, --preset cautious|balanced|ci and --layer user|project."
        raise Refused("there is no terminal to ask questions on", hint)
    else:
        from cfgctl.cli import prompts

        planned, page = api.plan_init(answers, options, names=prompts.ask(Request(options), answers)), Page(options)
        writes.diffs(page, planned.preview)
        page.finish()
        if dry_run or (any(each.files for each in planned.preview.programs) and not prompts.confirm("Write this?")):
            return not dry_run
        done = api.apply(planned)
    if as_json:
        machine.show(machine.several(done.programs, written=done.written), done.written)
    else:
        _report(done, options, False, partial(writes.init, with_diffs=yes))
    return not all(each.loads for each in done.programs)


@commands.command("undo", epilog=examples("cfgctl undo"))
def undo(
    dry_run: shared.DryRun = False,
    forget: Annotated[bool, Option("--forget", help="Drop the last write from the history, changing no file.")] = False,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """Take back cfgctl's last write.

    Restores every file of that write and removes those that it created. Refuses to overwrite a later edit.
    """
    options = gathered(program, directory, args, profile, show_secrets, as_json)
    if dry_run or not forget:
        return _report(api.undo(options, dry_run=dry_run), options, as_json, partial(writes.undo, dry_run=dry_run))
    api.forget_last_write(options)
    if as_json:
        machine.show({"forgotten": True, "files": []}, is_receipt=True)
    else:
        emit("Dropped the last write from the history. No file was changed.\n", is_receipt=True)
    return 0


def _run(plan: Callable[[Options], "Plan[Result]"], options: Options, dry_run: bool) -> "Result":
    return plan(options).preview if dry_run else api.plan_and_apply(plan, options)


def _report(done: "Result", options: Options, as_json: bool, render: Callable[[Page, "Result"], None]) -> int:
    warn(done.warnings)
    if as_json:
        machine.show(machine.document(done), done.written)
    else:
        render(page := Page(options), done)
        page.finish(done.written)
    return 0
