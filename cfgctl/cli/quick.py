"""Parsing a well-formed command line without importing Typer, which takes longer than most commands do.

Anything else, help and mistakes included, gives None and goes to Typer. A test holds the two to the same results.
"""

from __future__ import annotations

from typing import Any

from cfgctl.cli.table import COMMANDS, Given, Parameter


def parse(argv: list[str]) -> Given | None:
    command = COMMANDS.get(argv[0]) if argv else None
    if not command:
        return None
    options = {flag: option for option in command.options for flag in option.flags}
    values = {parameter.name: _unset(parameter) for parameter in (*command.options, *command.arguments)}
    rest, words = argv[:0:-1], []
    while rest:
        word = rest.pop()
        flag, equals, attached = word.partition("=") if word.startswith("--") else (word, "", "")
        option = options.get(flag)
        if word == "--":
            words += rest[::-1]
            break
        if not word.startswith("-") or word[1:2].isdecimal():  # a negative number is a value
            words.append(word)
        elif option and not option.value and not equals:
            values[option.name] = True
        elif not (
            option and option.value and (equals or rest) and _take(values, option, attached if equals else rest.pop())
        ):
            return None
    for argument in command.arguments:
        taken, words = (words, []) if argument.many else (words[:1], words[1:])
        if (argument.required and not taken) or not all(_take(values, argument, word) for word in taken):
            return None
    return None if words else Given(command=argv[0], **values)


def _unset(parameter: Parameter) -> Any:
    return [] if parameter.many else None if parameter.value else False


def _take(values: dict[str, Any], parameter: Parameter, word: str) -> bool:
    if parameter.many:
        values[parameter.name].append(word)
    else:
        values[parameter.name] = word
    return not parameter.choices or word in parameter.choices
