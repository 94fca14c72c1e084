"""The commands that Claude Code runs without a rule, because they only read."""

import json
import os
import re
from functools import cache

from cfgctl.formats.shell import Command
from cfgctl.programs.claude.permissions import bash_operands

_ANY_OPTIONS = frozenset((
    "basename", "cal", "cat", "cmp", "column", "comm", "cut", "df", "diff", "dirname", "docker images", "docker ps",
    "du", "echo", "expand", "expr", "false", "fmt", "fold", "free", "groups", "head", "hexdump", "id", "locale", "ls",
    "nl", "nproc", "numfmt", "od", "paste", "pr", "readlink", "realpath", "rev", "seq", "sleep", "stat", "strings",
    "tac", "tail", "tr", "true", "tsort", "type", "uname", "unexpand", "uptime", "wc",
))  # fmt: skip
_WHOLE_COMMANDS = re.compile(
    r"pwd|whoami|arch|history( \d+)?|ip addr|node (-v|--version)|python3? --version|claude (-h|--help)|cd( \S+)?"
    r"|uniq( -[a-zA-Z]+| --[\w=-]+)*|ps aux|ifconfig( [a-z]\w*)?|test (-[defrswxzn] \S+|\d+ -(eq|ne|lt|le|gt|ge) \d+)"
)
_TAKE_GLOBS = ("ls", "cat", "head", "tail", "wc", "stat", "grep", "egrep", "fgrep", "diff", "du", "df", "echo")
_TAKE_NO_OPERANDS = ("hostname", "ss", "git ls-remote", "git reflog", "git remote", "git branch", "git tag")
_AFTER_XARGS = ("echo", "printf", "wc", "grep", "head", "tail")
_WRITING_TESTS = re.compile(r"-(exec|ok|delete|fprint|fls|files0).*")


@cache
def _options() -> dict[str, frozenset[str]]:
    """For each command, the options seen to be accepted. One that ends in = takes a value."""
    with open(os.path.join(os.path.dirname(__file__), "read_only_options.json"), "rb") as file:
        return {name: frozenset(listed.split()) for name, listed in json.load(file).items()}


def judge(command: Command, words: list[str]) -> bool | None:
    """None where the command is on Claude Code's list, but this use of it has not been observed."""
    if not words or command.words[0] in ("time", "nice", "nohup", "stdbuf"):
        return False
    name, *arguments = words
    if words != command.words and command.words[0] == "timeout" and (command.words[1][:1] == "-" or name == "cd"):
        return False
    if any("$" in word for word in arguments) and name != "echo":
        return False
    if command.has_glob:
        return name in _TAKE_GLOBS or (None if name in _ANY_OPTIONS or name == "cd" else False)
    if name == "xargs":
        return None if any(word in _AFTER_XARGS for word in arguments) else False
    return bool(_WHOLE_COMMANDS.fullmatch(" ".join(words))) or _by_arguments(words)


def _by_arguments(words: list[str]) -> bool | None:
    name, *arguments = words
    if name == "find":
        return not any(map(_WRITING_TESTS.fullmatch, arguments))
    if name == "printf":
        return not arguments or (not arguments[0].startswith("-") and (not re.search(r"%[^s]", arguments[0]) or None))
    if name == "sed":
        if any(word.startswith(("-i", "--in-place")) for word in arguments):
            return False
        if bash_operands.only_substitutes(words):
            return not bash_operands.paths(words)[0]
        return bash_operands.only_prints(words) or None
    if name == "jq":
        program = next((word for word in arguments if not word.startswith("-")), "")
        is_known = all(word in ("-r", "-c", "-e", "-s", "-S") for word in arguments if word.startswith("-"))
        reaches_out = re.search(r"env|import|include|input", " ".join(words), re.I)
        return bool(program) and ((is_known and not reaches_out) or None)
    for length in (3, 2, 1):
        start = " ".join(words[:length])
        if start in _ANY_OPTIONS:
            return True
        if start in _options():
            return _by_options(start, words[length:])
    return None if name in ("test", "ifconfig") or (name in ("uniq", "cd") and len(arguments) > 1) else False


def _by_options(name: str, arguments: list[str]) -> bool | None:
    operands: list[str] = []
    known, words = _options()[name], iter(arguments)
    for word in words:
        option, equals, _ = word.partition("=")
        if word == "--":
            operands += words
        elif not word.startswith("-") or word == "-":
            operands.append(word)
        elif word in known or (equals and f"{option}=" in known):
            continue
        elif f"{word}=" in known:
            if next(words, "-").startswith("-"):
                return None
        elif not _is_known_cluster(name, word, known):
            # Every single letter has been tried, but not every long option.
            return False if re.fullmatch(r"-[a-zA-Z]|--(output|pre|exec)(=.*)?", word) else None
    if not operands:
        return True
    if name == "date":
        return all(operand.startswith("+") for operand in operands)
    if name in _TAKE_NO_OPERANDS:
        return None if len(operands) < len(arguments) or name in ("git remote", "git reflog") else False
    return None if name in ("ps", "man", "tput", "lsof", "help") else True


def _is_known_cluster(name: str, word: str, known: frozenset[str]) -> bool:
    if word[1:].isdecimal():
        return name.startswith("git ") and name != "git remote"
    if word[2:].isdecimal():
        return name in ("grep", "egrep", "fgrep", "rg") and f"{word[:2]}=" in known
    return word[1] != "-" and all(f"-{letter}" in known for letter in word[1:])
