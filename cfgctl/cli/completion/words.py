"""What may come next on a command line, whatever the shell. Typer parses the finished words."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from typer.core import TyperArgument, TyperGroup, TyperOption

from cfgctl import programs
from cfgctl.cli.completion import key_words
from cfgctl.cli.options import gathered
from cfgctl.model import Code, keys
from cfgctl.results.request import Request
from cfgctl.system.filesystems import Disk

Parameter = TyperArgument | TyperOption


class Offered(NamedTuple):
    words: Mapping[str, str] = {}  # each with its help
    paths: str = ""  # or else "files" or "folders", which the shell completes in its own way
    goes_on: str = ""  # a word with this ending is unfinished, so no space follows it


def words_after(app: TyperGroup, finished: list[str], typed: str) -> Offered:
    offered = _unfiltered(app, finished, typed)
    # A control character could end a line of the reply, or act on the terminal.
    fitting = {word: help for word, help in offered.words.items() if word.startswith(typed) and word.isprintable()}
    return offered._replace(words={word: help for word, help in fitting.items() if word})


def choices(parameter: Parameter) -> list[str]:
    """Those of a Literal. Typer 0.28 keeps them in a parameter's type, and later releases in a descriptor."""
    if parameter.metavar == "KIND":
        from cfgctl.results.rules_and_files import kind_names

        return kind_names()
    holder = getattr(parameter, "type", None) or getattr(parameter, "type_descriptor", None)
    return [str(choice) for choice in getattr(holder, "choices", None) or ()]


def _unfiltered(app: TyperGroup, finished: list[str], typed: str) -> Offered:
    if not finished and typed.startswith("-"):
        return Offered({"--help": "Show the help.", "--version": "Show the releases described."})
    if not finished:
        return Offered({name: each.get_short_help_str(100) for name, each in app.commands.items() if not each.hidden})
    command = app.commands.get(finished[0])
    if not command:
        return Offered()
    parameters = cast(list[Parameter], command.params)
    options = {flag: each for each in parameters if isinstance(each, TyperOption) for flag in each.opts}
    awaited = options.get(finished[-1]) if "--" not in finished else None
    awaited = awaited if awaited and not awaited.is_flag else None
    given = command.make_context(finished[0], finished[1 : -1 if awaited else None], resilient_parsing=True).params
    is_option = not awaited and "--" not in finished and typed.startswith("-") and not typed[1:2].isdecimal()
    flag, equals, attached = typed.partition("=")
    if is_option and equals and flag in options:
        offered = _for_parameter(options[flag], given, attached)
        return offered._replace(words={f"{flag}={word}": help for word, help in offered.words.items()})
    arguments = (each for each in parameters if isinstance(each, TyperArgument))
    parameter = awaited or next((each for each in arguments if each.nargs < 0 or given[str(each.name)] is None), None)
    if parameter and not is_option:
        return _for_parameter(parameter, given, typed)
    used = {word.partition("=")[0] for word in finished}
    unused = {flag: each.help or "" for flag, each in options.items() if each.multiple or used.isdisjoint(each.opts)}
    return Offered({} if "--" in finished else unused | {"--help": "Show the help."})


def _for_parameter(parameter: Parameter, given: Mapping[str, Any], typed: str) -> Offered:
    kind = parameter.metavar
    directory = given["directory"] and os.path.expanduser(os.path.expandvars(given["directory"]))
    if kind in ("PATH", "DIR"):
        return _paths(None if parameter.name == "directory" else directory, typed, only_folders=kind == "DIR")
    if kind == "PROGRAM":
        return Offered({program.name: program.title for program in programs.ALL})
    if kind == "CODE" and ":" not in typed:
        return Offered({code.value: code.meaning for code in Code})
    request = Request(gathered(given["program"], directory, given["args"], given["profile"], False, True))
    if kind == "PROFILE":
        return Offered({name: "" for program in request.programs for name in program.places.profiles(request.env)})
    if kind in ("KEY", "CODE"):
        code = typed[: typed.find(":") + 1] if kind == "CODE" else ""
        found = key_words.next_level(request, typed[len(code) :], to_set="value" in given)
        return Offered({code + word: help for word, help in found.items()}, goes_on=".")
    if kind == "VALUE":
        return Offered(key_words.values(request, keys.parse(given["key"]), of_item=given["add"] or given["remove"]))
    writable = [{layer.value for layer in each.layers} for each in (*programs.ALL, *request.programs)]
    lacking = set().union(*writable).difference(*writable[len(programs.ALL) :])
    return Offered({word: "" for word in choices(parameter) if word not in lacking})


def _paths(directory: str | None, typed: str, only_folders: bool) -> Offered:
    """Paths start from the folder of -C, which the shell knows nothing about."""
    if not directory or typed.startswith(("/", "~", "$")):
        return Offered(paths="folders" if only_folders else "files")
    folder = typed[: typed.rfind("/") + 1]
    entries = (each for each in Disk().entries(os.path.join(directory, folder)) if each.is_folder or not only_folders)
    return Offered({folder + each.name + "/" * each.is_folder: "" for each in entries}, goes_on="/")
