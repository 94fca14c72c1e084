"""The man pages, in roff, from the table of commands and from the programs themselves."""

import os
import tempfile
from collections.abc import Iterable
from typing import Any

from cfgctl import __version__, programs
from cfgctl.cli.app import EXIT_STATUSES, SUMMARY
from cfgctl.cli.table import COMMANDS, Command, Parameter
from cfgctl.core import policy
from cfgctl.core.codes import CODES
from cfgctl.core.env import Env
from cfgctl.core.program import Program

_VARIABLES = {
    "CFGCTL_PROGRAM": "The program meant when --program is not given.",
    "CFGCTL_SYSTEM_ROOT": "Read system folders such as /etc under this folder, to try a policy before it is deployed.",
    "XDG_STATE_HOME": "The history for undo is kept under this folder; on Linux, ~/.local/state if it is not set.",
    "NO_COLOR": "Print no colour.",
    "FORCE_COLOR": "Print colour into a pipe too.",
}
_SIGNAL_STATUSES = {130: "interrupted", 141: "the reader of the output closed the pipe"}
# Left alone, these are typeset as look-alikes that a shell does not take.
_ESCAPES = str.maketrans({"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"})
_HELP = (r"\fB\-h\fR, \fB\-\-help\fR", "Show the help.")

Sections = dict[str, list[str]]


def pages() -> dict[str, str]:
    surveys = [_Survey(program) for program in programs.every()]
    variables = _VARIABLES | {
        name: f"Moves the files of {survey.title}; cfgctl follows it." for survey in surveys for name in survey.asked
    }
    shared = {
        "EXIT STATUS": _named(EXIT_STATUSES | _SIGNAL_STATUSES),
        "ENVIRONMENT": _named(variables),
    }
    found = {f"cfgctl-{name}.1": _command_page(name, command, shared) for name, command in COMMANDS.items()}
    return {"cfgctl.1": _main_page(surveys, shared), **found}


class _Survey:
    """A program's files, and the variables that it looks up on the way to them, as on Linux."""

    def __init__(self, program: Program) -> None:
        self.title = program.title
        self.asked: list[str] = []
        places = program.part("places")
        with tempfile.TemporaryDirectory() as scratch:
            root = os.path.realpath(scratch)
            os.makedirs(f"{root}/PROJECT/.git")
            variables = _Watched(self.asked, HOME=f"{root}/~", CFGCTL_SYSTEM_ROOT=f"{root}/")
            env = Env(f"{root}/PROJECT", variables).but(platform="linux")
            launches = {layer: env.but(args=["--profile", "NAME"] * (layer == "profile")) for layer in program.layers}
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
    described = {program.name: f"{program.title} {program.catalog.release}" for program in programs.every()}
    files = {path: what for survey in surveys for path, what in survey.files.items()}
    files[f"PROJECT/{policy.NAME}"] = "The findings to ignore and the paths to exclude, for everyone's validate."
    common = [option for option in COMMANDS["get"].options if all(option in each.options for each in COMMANDS.values())]
    return _page(
        "cfgctl",
        SUMMARY,
        {
            "SYNOPSIS": [r"\fBcfgctl\fR \fICOMMAND\fR [\fIOPTION\fR]... [\fIARGUMENT\fR]..."],
            "DESCRIPTION": [
                _text(
                    "cfgctl reads a program's configuration as the program does, layer by layer, without running it. "
                    "These are the names for --program, and the releases described:"
                ),
                *_named(described),
            ],
            "COMMANDS": _named({name: command.summary for name, command in COMMANDS.items()}),
            "OPTIONS": [
                *_list([_HELP, (_bold("--version"), "Show the releases described.")]),
                ".PP",
                "Every command takes these after its name:",
                *_list(map(_entry, common)),
            ],
            **shared,
            "FILES": _named(files),
            "EXAMPLES": _examples(command.examples[0] for command in COMMANDS.values()),
            "SEE ALSO": [",\n".join(_bold(f"cfgctl-{name}") + "(1)" for name in COMMANDS)],
        },
    )


def _command_page(name: str, command: Command, shared: Sections) -> str:
    usage = [_bold(f"cfgctl {name}"), r"[\fIOPTION\fR]...", *map(_in_synopsis, command.arguments)]
    takes_codes = any(option.value == "CODE" for option in command.options)
    return _page(
        f"cfgctl-{name}",
        command.summary,
        {
            "SYNOPSIS": [" ".join(usage)],
            "DESCRIPTION": [_text(command.summary), _text(command.details)],
            "ARGUMENTS": _list(map(_entry, command.arguments)),
            "OPTIONS": _list([*map(_entry, command.options), _HELP]),
            "FINDINGS": _named(CODES) if takes_codes else [],
            **shared,
            "EXAMPLES": _examples(command.examples),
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
    word = rf"\fI{argument.value}\fR"
    return (word if argument.required else f"[{word}]") + "..." * argument.many


def _entry(parameter: Parameter) -> tuple[str, str]:
    term = [", ".join(map(_bold, parameter.flags)), rf"\fI{parameter.value}\fR" if parameter.value else ""]
    choices = f" One of: {', '.join(parameter.choices)}." if parameter.choices else ""
    return " ".join(term).strip(), parameter.help + choices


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
