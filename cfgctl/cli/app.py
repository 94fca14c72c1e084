"""The Typer app, built from the table: it prints help, and explains mistakes in a command line."""

from __future__ import annotations

import inspect
import io
import json
import re
from collections.abc import Callable
from contextlib import redirect_stderr
from typing import Annotated, Any, Literal

import typer

from cfgctl import __version__, programs
from cfgctl.cli.table import COMMANDS, Given, Parameter
from cfgctl.render import page
from cfgctl.secrets import looks, mask

SUMMARY = "Explain, check, edit and migrate the configuration of coding agents."
EXIT_STATUSES = {
    0: "success",
    1: "a negative answer: errors found, key unset, the program would not start, a migration is pending",
    2: "bad usage, a refused edit, or a failed read or write",
}


def parse(argv: list[str]) -> Given | int:
    """What was asked, or the exit status if Typer has answered already."""
    parsed: list[Given] = []
    complaint = io.StringIO()
    try:
        with redirect_stderr(complaint):
            _build(parsed.append)(argv, prog_name="cfgctl")
    except SystemExit as done:
        if parsed:
            return parsed[0]
        page.complain(*_without_values(complaint.getvalue(), argv).splitlines())
        if done.code and "--json" in argv:
            print(json.dumps({"error": "bad usage", "hint": "See cfgctl --help."}))
        return int(done.code or 0)
    return 0


def _without_values(message: str, argv: list[str]) -> str:
    """A word in the wrong place may be a secret that lost its key, as in `set env.TOKEN = hunter2`."""
    message = re.sub(
        r"(?s)(extra argument\S*) \(.*\)", r"\1. A value with spaces needs quotes, and takes no = sign.", message
    )
    words = {part for word in argv for part in (word, *word.split("=", 1))}
    for word in sorted(words, key=len, reverse=True):
        if not mask.is_readable("name", word) or looks.is_like_password(word.replace("=", "")):
            message = message.replace(word, mask.MASK).replace(repr(word)[1:-1], mask.MASK)
    return message


def _build(deliver: Callable[[Given], None]) -> typer.Typer:
    app = typer.Typer(
        help=SUMMARY,
        epilog="Start with: cfgctl explain",
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # its tracebacks print local variables, which may be secrets
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )

    @app.callback()
    def _main(
        version: Annotated[
            bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the releases described.")
        ] = False,
    ) -> None:
        pass

    for name, command in COMMANDS.items():
        examples = "\b\nExamples:\n" + "\n".join(f"  {example}" for example in command.examples)
        register = app.command(
            name, help=f"{command.summary}\n\n{command.details}", short_help=command.summary, epilog=examples
        )
        register(_receiver(name, [*command.arguments, *command.options], deliver))
    return app


def _version(wanted: bool) -> None:
    if wanted:
        print(f"cfgctl {__version__}")
        for program in programs.every():
            print(f"  describes {program.title} {program.catalog.release}")
        raise typer.Exit


def _receiver(name: str, parameters: list[Parameter], deliver: Callable[[Given], None]) -> Callable[..., None]:
    def receive(**values: Any) -> None:
        lists = {parameter.name: list(values[parameter.name] or ()) for parameter in parameters if parameter.many}
        deliver(Given(command=name, **values | lists))

    declared = [_declare(parameter) for parameter in parameters]
    receive.__signature__ = inspect.Signature(declared)  # type: ignore[attr-defined]
    receive.__annotations__ = {parameter.name: parameter.annotation for parameter in declared}
    return receive


def _declare(parameter: Parameter) -> inspect.Parameter:
    kind: Any = Literal[parameter.choices] if parameter.choices else str
    if parameter.many:
        kind = list[str]
    metavar = None if parameter.choices else parameter.value
    if not parameter.flags:
        default = typer.Argument(
            ... if parameter.required else None, help=parameter.help, metavar=None, show_default=False
        )
    elif parameter.value:
        default = typer.Option(None, *parameter.flags, help=parameter.help, metavar=metavar, show_default=False)
    else:
        kind, default = bool, typer.Option(False, *parameter.flags, help=parameter.help, show_default=False)
    return inspect.Parameter(parameter.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
