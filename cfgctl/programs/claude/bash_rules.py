"""Bash(…) rules: how a pattern matches, what each list sees through, and which commands only read."""

from __future__ import annotations

import re

from cfgctl.formats.shell import Command

_SAFE_VARIABLES = (
    "NODE_ENV", "GOOS", "GOARCH", "CGO_ENABLED", "GO111MODULE", "GOEXPERIMENT", "RUST_BACKTRACE", "RUST_LOG",
    "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TERM", "TZ", "NO_COLOR",
    "FORCE_COLOR", "CI",
)  # fmt: skip
_WRAPPERS = ("timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "xargs")
_PRIVILEGED_WRAPPERS = ("env", "sudo", "doas", "exec")
READS_FILES = (
    "cat",
    "head",
    "tail",
    "grep",
    "rg",
    "wc",
    "ls",
    "stat",
    "file",
    "diff",
    "cut",
    "nl",
    "sort",
    "uniq",
    "find",
    "du",
    "cd",
)
_READS_NOTHING = (
    "echo",
    "printf",
    "pwd",
    "true",
    "false",
    "whoami",
    "date",
    "which",
    "uname",
    "id",
    "sleep",
    "tr",
    "basename",
    "dirname",
    "seq",
)
_GIT_READS = ("status", "log", "diff", "show", "blame", "ls-files", "rev-parse")
_WRITING_OPTIONS = ("-exec", "-execdir", "-ok", "-delete", "-fprint", "--output", "--pre")
EDITS_FILES = ("touch", "mkdir", "rm", "rmdir", "mv", "cp")


def matches(pattern: str, text: str) -> bool:
    if pattern.endswith(":*"):
        return _has_prefix(text, pattern[:-2])
    pieces = [piece.replace("\\*", "*") for piece in re.split(r"(?<!\\)\*", pattern.strip())]
    if len(pieces) == 1:
        return text == pattern.strip()
    if len(pieces) == 2 and pieces[0].endswith(" ") and not pieces[1]:
        return _has_prefix(text, pieces[0][:-1])
    return has_pieces(text, pieces)


def has_pieces(text: str, pieces: list[str]) -> bool:
    """Whether a text is these pieces with anything between them; by search, so many stars cost no more than one."""
    if len(pieces) == 1:
        return text == pieces[0]
    offset, end = len(pieces[0]), len(text) - len(pieces[-1])
    if end < offset or not text.startswith(pieces[0]) or not text.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        found = text.find(piece, offset, end)
        if found < 0:
            return False
        offset = found + len(piece)
    return True


def _has_prefix(text: str, prefix: str) -> bool:
    return f"{' '.join(text.split())} ".startswith(f"{' '.join(prefix.split())} ")


def _unwrapped(words: list[str], wrappers: tuple[str, ...]) -> list[str]:
    while len(words) > 1 and words[0] in wrappers:
        if words[0] == "xargs" and words[1].startswith("-"):
            break
        words = words[1:]
        while len(words) > 1 and (
            re.fullmatch(r"-.*|\d+(\.\d+)?[smhd]?", words[0]) or ("env" in wrappers and "=" in words[0])
        ):
            words = words[1:]
    return words


def as_allow_sees(command: Command) -> list[str]:
    if any(assignment.partition("=")[0] not in _SAFE_VARIABLES for assignment in command.assignments):
        return [command.text]
    inner = _unwrapped(command.spelled, _WRAPPERS)
    return [command.text] + [" ".join(inner)] * (bool(command.assignments) or inner is not command.spelled)


def as_deny_sees(command: Command) -> list[str]:
    seen = [command.text]
    for words in (command.spelled, command.words):
        inner = _unwrapped(words, _WRAPPERS + _PRIVILEGED_WRAPPERS)
        seen += [
            " ".join(words),
            " ".join(inner),
            " ".join([word.rpartition("/")[2] for word in inner[:1]] + inner[1:]),
        ]
    return list(dict.fromkeys(seen))


def program_and_arguments(command: Command) -> list[str]:
    return _unwrapped(command.words, _WRAPPERS) or [""]


def only_reads(command: Command) -> bool:
    name, *arguments = program_and_arguments(command)
    if (
        command.assignments
        or any(word.startswith(_WRITING_OPTIONS) for word in arguments)
        or (name == "sort" and "-o" in arguments)
    ):
        return False
    return (
        name in READS_FILES
        or name in _READS_NOTHING
        or (name == "git" and bool(arguments) and arguments[0] in _GIT_READS)
    )


def paths(command: Command) -> list[str]:
    """The arguments that a known file command takes as paths."""
    name, *arguments = program_and_arguments(command)
    operands = [word for word in arguments if not word.startswith("-") and not word.isdecimal()]
    if name in ("grep", "rg"):
        return operands[1:]
    return operands[:1] if name == "find" else operands if name in READS_FILES or name in EDITS_FILES else []
