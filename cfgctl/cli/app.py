"""The Typer app, and the one place where errors become exit statuses."""

import re
from contextlib import suppress
from copy import copy
from typing import Annotated, Literal, cast

import typer
from typer import Argument, Context, Exit, Option, Typer, TyperException
from typer.core import TyperGroup

from cfgctl import __version__, programs
from cfgctl.cli import reading
from cfgctl.cli.completion.scripts import SCRIPTS
from cfgctl.cli.options import Args, Directory, Json, Profile, ProgramName, ShowSecrets, examples
from cfgctl.model import Refused
from cfgctl.render import machine
from cfgctl.render.page import CLOSED_PIPE, complain, emit
from cfgctl.secrets import looks, mask

_root = Typer(
    help="Explain, check, edit and migrate the configuration of coding agents.",
    epilog="Start with: cfgctl explain",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks print local variables, which may be secrets
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        described = (f"  describes {program.described}\n" for program in programs.ALL)
        emit(f"cfgctl {__version__}\n{''.join(described)}")
        raise Exit


@_root.callback()
def _main(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the releases described.")] = False,
) -> None:
    pass


@_root.command("completion", epilog=examples("cfgctl completion zsh"))
def completion(
    shell: Annotated[Literal["bash", "zsh", "fish"], Argument(metavar="SHELL", help="bash, zsh or fish.")],
    program: ProgramName = None,
    directory: Directory = None,
    args: Args = None,
    profile: Profile = None,
    as_json: Json = False,
    show_secrets: ShowSecrets = False,
) -> int:
    """Print the completion script for a shell.

    It completes commands, options, keys, values, and your own server and profile names.
    """
    if as_json:
        machine.show({"shell": shell, "script": SCRIPTS[shell]})
    else:
        emit(SCRIPTS[shell])
    return 0


@_root.command(
    "__complete", hidden=True, context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
def _complete(context: Context, words: list[str]) -> None:
    from cfgctl.cli.completion import reply

    # Whatever is wrong with the line or the files, a message would only land in the middle of what is being typed.
    with suppress(Exception):
        reply.answer(cast(TyperGroup, context.find_root().command), *words)


def app(named: str = "") -> Typer:
    """Given a command's name, the app has only that one, since Typer builds each command before it parses a word."""
    made, commands = copy(_root), reading.commands.registered_commands
    if all(each.name != named for each in commands):
        from cfgctl.cli import writing

        commands = [*commands, *writing.commands.registered_commands, *_root.registered_commands]
    made.registered_commands = [each for each in commands if each.name == named and not each.hidden] or commands
    return made


def run(argv: list[str]) -> int:
    wants_json = re.search(r"(?:^|\0)--(?:json|format[=\0](?:json|sarif))(?:\0|$)", "\0".join(argv))
    try:
        return int(app(*argv[:1])(argv, prog_name="cfgctl", standalone_mode=False) or 0)
    except SystemExit as done:  # a pipe was closed
        return CLOSED_PIPE if done.code else 0
    except Refused as error:
        refusal = error
    except OSError as error:
        refusal = Refused(error.strerror or str(error))
        with suppress(OSError):
            emit("")  # drops what Typer could not print, which Python would try again as it exits
    except TyperException as error:
        if not argv:
            complain(*str(error).splitlines())
            return 2
        command = [name for name in argv[:1] if name in typer.main.get_group(app()).commands]
        dash = "Put -- before a value that starts with a dash. " * (command == ["set"])
        refusal = Refused(_without_values(error, argv), f"{dash}See {' '.join(['cfgctl', *command, '--help'])}.")
    complain(f"cfgctl: {refusal.message}", *[f"  {refusal.hint}"] * bool(refusal.hint))
    with suppress(OSError, SystemExit):
        if wants_json:
            machine.show({"error": refusal.message, "hint": refusal.hint})
    return refusal.status


def _without_values(error: TyperException, argv: list[str]) -> str:
    """A word in the wrong place may be a secret that lost its key, as in `set env.TOKEN = hunter2`."""
    advice = ". A value with spaces needs quotes, and takes no = sign."
    message = re.sub(r"(?s)(extra argument\S*) \(.*\)", rf"\1{advice}", error.format_message())
    for word in sorted({part for whole in argv for part in (whole, *whole.split("=", 1))}, key=len, reverse=True):
        if not mask.is_readable("name", word) or looks.is_like_password(word.replace("=", "")):
            message = message.replace(word, mask.MASK).replace(repr(word)[1:-1], mask.MASK)
    return " ".join(message.split())
