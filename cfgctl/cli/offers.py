"""What may come next on a command line, whatever the shell."""

from __future__ import annotations

import os

from cfgctl.cli.table import COMMANDS, LAYERS, Given, Parameter
from cfgctl.cli.typed_line import Position

_HELP = {"--help": "Show the help."}


class Offered:
    """Words with their help, or else a kind of path that the shell is to complete in its own way."""

    def __init__(self, words: dict[str, str] | None = None, *, paths: str = "", goes_on: str = "") -> None:
        self.words = words or {}
        self.paths = paths  # "files" or "folders"
        self.goes_on = goes_on  # a word with this ending is unfinished, so no space follows it


def after(words: list[str], typed: str) -> Offered:
    """`words` are the finished ones after `cfgctl`."""
    offered = _unfiltered(words, typed)
    # A control character could end a line of the reply, or act on the terminal.
    offered.words = {
        word: help for word, help in offered.words.items() if word.startswith(typed) and word and word.isprintable()
    }
    return offered


def _unfiltered(words: list[str], typed: str) -> Offered:
    if not words and typed.startswith("-"):
        return Offered({**_HELP, "--version": "Show the releases described."})
    if not words:
        return Offered({name: command.summary for name, command in COMMANDS.items()})
    if words[0] not in COMMANDS:
        return Offered()
    position = Position(words[0], words[1:])
    flag, equals, attached = typed.partition("=")
    if position.is_option(typed) and equals and flag in position.options:
        offered = _for_parameter(position.options[flag], position.given, attached)
        offered.words = {f"{flag}={word}": help for word, help in offered.words.items()}
        return offered
    if position.parameter and not position.is_option(typed):
        return _for_parameter(position.parameter, position.given, typed)
    unused = {
        flag: option.help
        for flag, option in position.options.items()
        if option.many or getattr(position.given, option.name) is None
    }
    return Offered(unused | _HELP if position.takes_options else {})


def _for_parameter(parameter: Parameter, given: Given, typed: str) -> Offered:
    if given.directory:
        given.directory = os.path.expanduser(os.path.expandvars(given.directory))
    if parameter.value in ("PATH", "DIR"):
        return _paths(parameter, given, typed)
    if parameter.choices and parameter.value != "LAYER":
        return Offered(dict.fromkeys(parameter.choices, ""))
    if parameter.value == "CODE" and ":" not in typed:
        from cfgctl.core.codes import CODES

        return Offered(CODES)
    if parameter.value == "PROGRAM":
        from cfgctl import programs

        return Offered({program.name: program.title for program in programs.every()})
    return _from_programs(parameter, given, typed)


def _from_programs(parameter: Parameter, given: Given, typed: str) -> Offered:
    from cfgctl import keys
    from cfgctl.cli import key_offers
    from cfgctl.cli.context import Context

    context = Context(given)
    if parameter.value == "LAYER":
        lacking = set(LAYERS).difference(*(program.layers for program in context.programs))
        return Offered({layer: "" for layer in parameter.choices if layer not in lacking})
    if parameter.value == "PROFILE":
        listers = (getattr(program.part("places"), "profiles", None) for program in context.programs)
        return Offered({name: "" for profiles in listers if profiles for name in profiles(context.env)})
    if parameter.value == "KEY":
        return Offered(key_offers.next_level(context, typed, to_set=given.command == "set"), goes_on=".")
    if parameter.value == "CODE":
        code, _, key = typed.partition(":")
        found = key_offers.next_level(context, key, to_set=False)
        return Offered({f"{code}:{word}": help for word, help in found.items()}, goes_on=".")
    if parameter.value == "VALUE":
        return Offered(key_offers.values(context, keys.parse(given.key), of_item=bool(given.add or given.remove)))
    return Offered()


def _paths(parameter: Parameter, given: Given, typed: str) -> Offered:
    """Paths start from the folder of -C, which the shell knows nothing about."""
    only_folders = parameter.value == "DIR"
    if not given.directory or parameter.name == "directory" or typed.startswith(("/", "~", "$")):
        return Offered(paths="folders" if only_folders else "files")
    folder = typed[: typed.rfind("/") + 1]
    with os.scandir(os.path.join(given.directory, folder)) as entries:
        names = [entry.name + "/" * entry.is_dir() for entry in entries if entry.is_dir() or not only_folders]
    return Offered({folder + name: "" for name in sorted(names)}, goes_on="/")
