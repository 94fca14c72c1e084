"""The arguments that Claude Code takes as paths, for the commands that it knows to read or write files."""

import os
import re
from itertools import dropwhile, pairwise

# For each command, the options whose value is no path.
_READERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((
        "base64", "cat", "cmp", "comm", "diff", "expand", "file", "fmt", "fold", "hexdump", "ls", "md5sum", "nl",
        "numfmt", "od", "pr", "rev", "sha1sum", "sha256sum", "strings", "tac", "tsort", "unexpand", "uniq", "wc",
        "head", "tail", "sort", "stat",
    ), ()),
    "column": ("-s", "-o", "-c"),
    "cut": ("-d", "-f", "-c", "-b"),
    "paste": ("-d",),
}  # fmt: skip
_GREP = ("-e", "--regexp", "-A", "-B", "-C", "-m", "--include", "--exclude", "--exclude-dir")
# These take a pattern or a program first.
_SEARCHERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    "rg": (*_GREP, "-g", "--glob", "-t", "--type", "-T", "--type-not", "--max-depth"),
    "awk": ("-F", "-v"),
    "jq": ("--indent",),
    "sed": ("-e", "--expression"),
}
_WRITERS = ("touch", "mkdir", "rm", "rmdir", "tee")
_NO_FILES = ("-", "/dev/stdin")
_PRINTS_LINES = re.compile(r"(\d+(,\d+)?)?p(;(\d+(,\d+)?)?p)*")
_SUBSTITUTES = re.compile(r"s/[^/\\;{}\n]*/[^/\\;{}\n]*/[gpiI]*")


def paths(words: list[str]) -> tuple[list[str], list[str]]:
    """Those that are read, and those that are written."""
    name, *arguments = words or [""]
    if name == "env":
        name, *arguments = list(dropwhile(lambda word: "=" in word, arguments)) or [""]
    if name == "git" and arguments[:1] in (["diff"], ["grep"]):
        name, *arguments = arguments
    if name in _READERS:
        return _operands(arguments, _READERS[name]) or ["."] * (name == "ls"), []
    if name in _SEARCHERS:
        has_pattern_option = any(word in ("-e", "-f", "--regexp", "--file", "--expression") for word in arguments)
        files = _operands(arguments, _SEARCHERS[name])[0 if has_pattern_option else 1 :]
        return files, files if name == "sed" and not only_prints(words) else []
    if name == "find":
        starts = next((at for at, word in enumerate(arguments) if word.startswith(("-", "(", "!"))), len(arguments))
        compared = [word for option, word in pairwise(arguments) if option == "-newer"]
        return (arguments[:starts] or ["."]) + compared, []
    if name == "cd":
        return [cd_target(words)], []
    operands = _operands(arguments, ())
    if name in ("cp", "mv"):
        return operands[:-1], operands[-1:] if name == "cp" else operands
    return [], [path for path in operands if path != "/dev/null"] if name in _WRITERS else []


def landing_places(words: list[str]) -> list[str]:
    """Where cp or mv would put each file, if its last operand is a folder."""
    *sources, target = _operands(words[1:], ()) or [""]
    return [os.path.join(target, os.path.basename(path)) for path in sources] if words[:1] in (["cp"], ["mv"]) else []


def _operands(arguments: list[str], valued: tuple[str, ...]) -> list[str]:
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            operands += words
        elif word in valued:
            next(words, None)
        elif not word.startswith("-"):
            operands.append(word)
    return [operand for operand in operands if operand not in _NO_FILES]


def cd_target(words: list[str]) -> str:
    return "." if words[1:] == ["-"] else next(iter(_operands(words[1:], ())), "~")


def only_prints(sed: list[str]) -> bool:
    return len(sed) > 2 and sed[1] == "-n" and bool(_PRINTS_LINES.fullmatch(sed[2])) and not _has_options(sed[3:])


def only_substitutes(sed: list[str]) -> bool:
    rest = [word for word in sed[1:] if word not in ("-E", "-r", "-i")]
    return bool(rest and _SUBSTITUTES.fullmatch(rest[0])) and not _has_options(rest)


def _has_options(words: list[str]) -> bool:
    return any(word.startswith("-") for word in words)
