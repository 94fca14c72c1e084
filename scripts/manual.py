"""The man pages, in roff, from the Typer app and from the programs themselves."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from typer.core import TyperArgument, TyperCommand
from typer.main import get_group

from cfgctl import __version__, programs
from cfgctl.checks import policy
from cfgctl.cli.app import app
from cfgctl.cli.completion.words import Parameter, choices
from cfgctl.model import Code, Scope
from cfgctl.resolve.program import Program
from cfgctl.system.env import Env

COMMANDS = {name: command for name, command in get_group(app()).commands.items() if not command.hidden}

_VARIABLES = {
    "CFGCTL_PROGRAM": "The program meant when --program is not given.",
    "CFGCTL_SYSTEM_ROOT": "Read system folders such as /etc under this folder, to try a policy before it is deployed.",
    "XDG_STATE_HOME": "The history for undo is kept under this folder; on Linux, ~/.local/state if it is not set.",
    "NO_COLOR": "Print no colour.",
    "FORCE_COLOR": "Print colour into a pipe too.",
}
_EXIT_STATUSES = {
    0: "success",
    1: "a negative answer: errors found, key unset, the program would not start, a migration is pending",
    2: "bad usage, a refused edit, or a failed read or write",
    130: "interrupted",
    141: "the reader of the output closed the pipe",
}
# Left alone, these are typeset as look-alikes that a shell does not take.
_ESCAPES = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"})
_HELP = (r"\fB\-h\fR, \fB\-\-help\fR", "Show the help.")

Sections = dict[str, list[str]]


def summary(command: TyperCommand) -> str:
    return command.help.partition("\n")[0]


def options(command: TyperCommand) -> list[Parameter]:
    return [each for each in command.params if not isinstance(each, TyperArgument)]


def examples(command: TyperCommand) -> list[str]:
    return [line.strip() for line in command.epilog.splitlines() if line.startswith("  ")]


def pages() -> dict[str, str]:
    surveys = [_Survey(program) for program in programs.ALL]
    variables = _VARIABLES | {
        name: f"Moves the files of {survey.title}; cfgctl follows it." for survey in surveys for name in survey.asked
    }
    shared = {
        "EXIT STATUS": _named(_EXIT_STATUSES),
        "ENVIRONMENT": _named(variables),
    }
    found = {f"cfgctl-{name}.1": _command_page(name, command, shared) for name, command in COMMANDS.items()}
    return {"cfgctl.1": _main_page(surveys, shared), **found}


class _Survey:
    """A program's files, and the variables that it looks up on the way to them, as on Linux."""

    def __init__(self, program: Program) -> None:
        self.title = program.title
        self.asked: list[str] = []
        places = program.places
        with tempfile.TemporaryDirectory() as scratch:
            root = os.path.realpath(scratch)
            os.makedirs(f"{root}/PROJECT/.git")
            variables = _Watched(self.asked, HOME=f"{root}/~", CFGCTL_SYSTEM_ROOT=f"{root}/")
            env = replace(Env.of(f"{root}/PROJECT", variables), platform="linux", variables=variables)
            launches = {
                layer: replace(env, args=["--profile", "NAME"] * (layer is Scope.PROFILE)) for layer in program.layers
            }
            paths = {layer: places.target(launch, layer)[1].removeprefix(root) for layer, launch in launches.items()}
        self.files = {
            path[1:] if path.startswith(("/~", "/PROJECT")) else path: f"{program.title}: the {layer} layer."
            for layer, path in paths.items()
        }


class _Watched(dict[str, str]):
    def __init__(self, asked: list[str], **variables: str) -> None:
        super().__init__(variables)
        self._asked = asked

    def get(self, name: str, default: Any = None, /) -> Any:
        if name not in self:
            self._asked.append(name)
        return super().get(name, default)


def _main_page(surveys: list[_Survey], shared: Sections) -> str:
    described = {program.name: f"{program.title} {program.catalog.release}" for program in programs.ALL}
    files = {path: what for survey in surveys for path, what in survey.files.items()}
    files[f"PROJECT/{policy.NAME}"] = "The findings to ignore and the paths to exclude, for everyone's validate."
    everywhere = set.intersection(*({option.name for option in options(each)} for each in COMMANDS.values()))
    common = [option for option in options(COMMANDS["get"]) if option.name in everywhere]
    return _page(
        "cfgctl",
        app().info.help,
        {
            "SYNOPSIS": [r"\fBcfgctl\fR \fICOMMAND\fR [\fIOPTION\fR]... [\fIARGUMENT\fR]..."],
            "DESCRIPTION": [
                _text(
                    "cfgctl reads a program's configuration as the program does, layer by layer, without running it. "
                    "These are the names for --program, and the releases described:"
                ),
                *_named(described),
            ],
            "COMMANDS": _named({name: summary(command) for name, command in COMMANDS.items()}),
            "OPTIONS": [
                *_list([_HELP, (_bold("--version"), "Show the releases described.")]),
                ".PP",
                "Every command takes these after its name:",
                *_list(map(_entry, common)),
            ],
            **shared,
            "FILES": _named(files),
            "EXAMPLES": _examples(examples(command)[0] for command in COMMANDS.values()),
            "SEE ALSO": [",\n".join(_bold(f"cfgctl-{name}") + "(1)" for name in COMMANDS)],
        },
    )


def _command_page(name: str, command: TyperCommand, shared: Sections) -> str:
    arguments = [each for each in command.params if isinstance(each, TyperArgument)]
    usage = [_bold(f"cfgctl {name}"), r"[\fIOPTION\fR]...", *map(_in_synopsis, arguments)]
    takes_codes = any(option.metavar == "CODE" for option in options(command))
    return _page(
        f"cfgctl-{name}",
        summary(command),
        {
            "SYNOPSIS": [" ".join(usage)],
            "DESCRIPTION": [_text(" ".join(command.help.split()))],
            "ARGUMENTS": _list(map(_entry, arguments)),
            "OPTIONS": _list([*map(_entry, options(command)), _HELP]),
            "FINDINGS": _named({code: code.meaning for code in Code}) if takes_codes else [],
            **shared,
            "EXAMPLES": _examples(examples(command)),
            "SEE ALSO": [_bold("cfgctl") + "(1)"],
        },
    )


def _page(name: str, summary: str, sections: Sections) -> str:
    lines = [
        r".\" Written by python -m scripts.generate. Do not edit.",
        f'.TH {_text(name.upper())} 1 "" "cfgctl {__version__}" "User Commands"',
        ".nh",
        ".ad l",
        ".SH NAME",
        _text(f"{name} - {summary[0].lower()}{summary[1:].removesuffix('.')}"),
    ]
    for heading, body in sections.items():
        lines += [f".SH {heading}", *body] if body else []
    return "\n".join(lines) + "\n"


def _in_synopsis(argument: Parameter) -> str:
    word = rf"\fI{argument.metavar}\fR"
    return (word if argument.required else f"[{word}]") + "..." * (argument.nargs < 0)


def _entry(parameter: Parameter) -> tuple[str, str]:
    is_argument = isinstance(parameter, TyperArgument)
    value = "" if not is_argument and parameter.is_flag else parameter.metavar or parameter.opts[0].lstrip("-").upper()
    term = ["" if is_argument else ", ".join(map(_bold, parameter.opts)), rf"\fI{value}\fR" if value else ""]
    words = f" One of: {', '.join(choices(parameter))}." if choices(parameter) else ""
    return " ".join(term).strip(), parameter.help + words


def _named(meanings: dict[Any, str]) -> list[str]:
    return _list((_bold(str(name)), meaning) for name, meaning in meanings.items())


def _list(entries: Iterable[tuple[str, str]]) -> list[str]:
    return [line for term, meaning in entries for line in (".TP", term, _text(meaning))]


def _examples(commands: Iterable[str]) -> list[str]:
    return [".EX", *map(_text, commands), ".EE"]


def _bold(text: str) -> str:
    return rf"\fB{_text(text)}\fR"


def _text(text: str) -> str:
    escaped = "".join(char if char.isascii() else rf"\[u{ord(char):04X}]" for char in text.translate(_ESCAPES))
    return r"\&" + escaped if escaped.startswith(".") else escaped
