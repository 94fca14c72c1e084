"""The commands that write nothing. Each returns its exit status."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, TypeVar

from typer import Argument, Option, Typer

from cfgctl import api, programs
from cfgctl.cli import options as shared
from cfgctl.cli.options import examples, gathered, warn
from cfgctl.model import Refused, Scope, Severity
from cfgctl.render import explanation, machine, rules_and_files
from cfgctl.render.page import Page
from cfgctl.results.reading import Explanation, Reading
from cfgctl.results.request import Options

commands = Typer()
_Reading = TypeVar("_Reading", bound=Reading)


@commands.command(
    "explain",
    epilog=examples(
        "cfgctl explain approval_policy",
        "cfgctl explain --args '--profile ci -a never'",
        "cfgctl explain --program claude --command 'git push origin main'",
    ),
)
def explain(
    key: shared.AnyKey = None,
    command: Annotated[str | None, Option(metavar="SCRIPT", help="Would the agent be allowed to run this?")] = None,
    call: Annotated[str | None, Option("--call", metavar="CALL", help="The same for a call, as 'Read(.env)'.")] = None,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """Show a value, the layer that set it, and why the others lost.

    Without a key, shows the layers and every value that is set. With --command or --call, shows which rule decides.
    Nothing is ever run.
    """
    options = gathered(program, directory, args, profile, show_secrets, as_json)
    if sum(asked is not None for asked in (key, command, call)) > 1:
        raise Refused("give one of KEY, --command and --call")
    if command is not None or call is not None:
        judged = api.decide(command or call or "", options, is_call=call is not None)
        return _show(judged, options, as_json, rules_and_files.judgement)

    def render(page: Page, found: Explanation) -> None:
        is_superseded = found.successor and found.has_values and not found.origin
        successors = api.explain(found.successor, replace(options, program=found.program)) if is_superseded else []
        explanation.show(page, found, *successors)

    explained = api.explain(key, options)
    return _show(explained, options, as_json, render) or any(each.key and not each.origin for each in explained)


@commands.command("get", epilog=examples("cfgctl get sandbox_mode", "cfgctl get permissions.deny --layer project"))
def get(
    key: shared.AnyKey = None,
    layer: Annotated[Scope | None, Option(help="Read one layer, as it is written.")] = None,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """Print the bare value that the program obeys.

    Without a key, prints the whole configuration. Fails rather than guess if the program would not start.
    """
    found = api.get(key, gathered(program, directory, args, profile, show_secrets, as_json), layer=layer)
    warn(found.warnings)
    if as_json:
        machine.show(machine.document(found))
    else:
        owner = next(each for each in programs.ALL if each.name == found.program)
        machine.bare(found.value, as_toml=owner.catalog.dialect.syntax == "toml")
    return 0


@commands.command("files", epilog=examples("cfgctl files", "cfgctl files hooks --program codex"))
def files(
    kind: Annotated[str | None, Argument(metavar="KIND", help="Only this kind, such as config, skills or mcp.")] = None,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """List the files that the program loads or skips.

    Files are in load order, each with the reason if it has no effect.
    """
    options = gathered(program, directory, args, profile, show_secrets, as_json)
    return _show(api.files(kind, options), options, as_json, lambda page, each: rules_and_files.files(page, each, kind))


@commands.command("validate", epilog=examples("cfgctl validate", "cfgctl validate . --strict --format github"))
def validate(
    paths: shared.Paths = None,
    layer: shared.LayerOfPaths = None,
    form: Annotated[Literal["text", "json", "github", "sarif"], Option("--format", help="How to print them.")] = "text",
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    ignore: Annotated[list[str] | None, Option(metavar="CODE", help="Waive CODE, or CODE:KEY. Repeatable.")] = None,
    program: shared.ProgramName = None,
    directory: shared.Directory = None,
    args: shared.Args = None,
    profile: shared.Profile = None,
    as_json: shared.Json = False,
    show_secrets: shared.ShowSecrets = False,
) -> int:
    """Find what the programs refuse, drop or ignore.

    Without paths, checks everything that applies here. With paths, checks only those files, as if trusted, with the
    same result on any machine.
    """
    from cfgctl.render import reports

    options = gathered(program, directory, args, profile, show_secrets, as_json or form != "text")
    check = partial(api.validate, processes=min(os.cpu_count() or 1, 8), progress=reports.with_progress)
    result = check(paths or (), options, layer=layer, ignore=ignore or ())
    if as_json or form == "json":
        machine.show(machine.document(result))
    else:
        {"text": reports.text, "github": reports.github, "sarif": reports.sarif}[form](Page(options), result)
    failing = (Severity.ERROR, Severity.WARNING) if strict else (Severity.ERROR,)
    return any(each.severity in failing for each in result.findings)


def _show(results: list[_Reading], options: Options, as_json: bool, render: Callable[[Page, _Reading], None]) -> int:
    if as_json:
        machine.show(machine.several(results))
    else:
        page = Page(options)
        for result in results:
            render(page, result)
        page.finish()
    warn(dict.fromkeys(warning for result in results for warning in result.warnings))
    return not all(result.loads for result in results)
