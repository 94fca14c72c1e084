"""Bash(…) rules: how a pattern matches, and what each list sees through."""

import re
from collections.abc import Iterator

from cfgctl.formats.shell import Command

_SAFE_VARIABLES = frozenset((
    "ANTHROPIC_API_KEY", "BLOCKSIZE", "BLOCK_SIZE", "CGO_ENABLED", "CHARSET", "CI", "CLICOLOR", "CLICOLOR_FORCE",
    "COLORTERM", "COLUMNS", "DEBIAN_FRONTEND", "FORCE_COLOR", "GCC_COLORS", "GIT_TERMINAL_PROMPT", "GO111MODULE",
    "GOARCH", "GOEXPERIMENT", "GOOS", "GREP_COLOR", "GREP_COLORS", "LANGUAGE", "LC_TIME", "LINES", "LSCOLORS",
    "LS_COLORS", "NODE_ENV", "NO_COLOR", "PYTEST_DEBUG", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTHONDONTWRITEBYTECODE",
    "PYTHONUNBUFFERED", "RUST_BACKTRACE", "RUST_LOG", "TERM", "TIME_STYLE", "TZ",
))  # fmt: skip
_SAFE_LOCALE = re.compile(r"(LANG|LC_ALL|LC_CTYPE)=(C|POSIX|\w+\.(UTF-8|utf8))")
_WRAPPER = re.compile(
    r"(timeout( +(--foreground|--preserve-status|-v|--verbose|(-[ks] *|--(signal|kill-after)[= ])[\w.+]+))*"
    r" +\d+(\.\d+)?[smhd]?|nice( +-n +-?\d+| +-\d+)?|stdbuf( +-[ioe]\w+)+|command( +-p)?|time|nohup|builtin|noglob)"
    r" +(?=[^\s-])"
)
# What deny and ask rules see through: the options that take a value, and the operands before the inner command.
_RUNNERS: dict[str, tuple[tuple[str, ...], int]] = {
    **dict.fromkeys(("builtin", "command", "nohup", "noglob", "setsid", "stdbuf", "time"), ((), 0)),
    **dict.fromkeys(("chrt", "flock", "taskset"), ((), 1)),
    "doas": (("-u", "-C"), 0),
    "env": (("-u", "-C", "--unset", "--chdir"), 0),
    "exec": (("-a",), 0),
    "ionice": (("-c", "-n"), 0),
    "nice": (("-n",), 0),
    "strace": (("-e", "-o", "-p", "-s"), 0),
    "sudo": (("-u", "-g", "-C", "-D", "-h", "-p", "--user", "--group"), 0),
    "timeout": (("-s", "-k", "--signal", "--kill-after"), 1),
    "watch": (("-n",), 0),
    "xargs": (("-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"), 0),
}
_MOST_WRAPPERS = 16


class Pattern:
    """A rule's content. `literal` is the one text that it spells out, if it has no wildcard."""

    __slots__ = ("_is_open", "_pieces", "first_word", "is_exact", "literal")

    def __init__(self, content: str) -> None:
        self._is_open = len(content) > 2 and content.endswith(":*")
        self._pieces = [single_spaced(content[:-2])] if self._is_open else _pieces(content)
        self.is_exact = not self._is_open and len(self._pieces) == 1
        self.literal = content if self.is_exact else content[:-2] if self._is_open else None
        if len(self._pieces) == 2 and self._pieces[0].endswith(" ") and not self._pieces[1]:
            self._is_open, self._pieces = True, [self._pieces[0][:-1]]
        word, space, _ = single_spaced(content if self.is_exact else self._pieces[0]).partition(" ")
        self.first_word = word if space or len(self._pieces) == 1 else None

    def matches(self, text: str, spaced: str) -> bool:
        """`spaced` is the text through single_spaced."""
        if self.is_exact:
            return text == self.literal
        if self._is_open:
            return spaced == self._pieces[0] or spaced.startswith(self._pieces[0] + " ")
        return has_pieces(spaced, self._pieces)


def _pieces(content: str) -> list[str]:
    return [piece.replace("\\*", "*") for piece in re.split(r"(?<!\\)\*", single_spaced(content.strip()))]


def single_spaced(text: str) -> str:
    return re.sub(r"[ \t]+", " ", text) if "  " in text or "\t" in text else text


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


def _is_safe(assignment: str) -> bool:
    name, _, value = assignment.partition("=")
    is_listed = name in _SAFE_VARIABLES
    return bool(re.fullmatch(r"[\w./:-]+", value, re.A) if is_listed else _SAFE_LOCALE.fullmatch(assignment))


def unwrapped(command: Command) -> list[str]:
    """The words that are left without the harmless wrappers, such as timeout."""
    line, offset = " ".join(command.words), 0
    while found := _WRAPPER.match(line, offset):
        offset = found.end()
    return command.words[line.count(" ", 0, offset) :]


def as_allow_sees(command: Command) -> list[str]:
    if not command.words or not all(map(_is_safe, command.assignments)):
        return [command.text]
    start = len(command.words) - len(unwrapped(command))
    rejoined = [" ".join(command.words)] if command.expands or "\\\n" in command.text else []
    is_bare = not start and not command.assignments and command.words[0] == command.spelled[0]
    if is_bare or start >= len(command.words):
        return [command.text, *rejoined]
    offset = 0
    for word in (*command.assignments, *command.spelled[: start + 1]):
        offset = command.text.find(word, offset) + len(word)
    return [command.text, *rejoined, command.words[start] + command.text[offset:]]


def as_deny_sees(command: Command) -> list[str]:
    seen = [command.text]
    for start in _inner_commands(command.words):
        name = command.words[start]
        for rest in (command.spelled[start + 1 :], command.words[start + 1 :]):
            seen += [" ".join([name, *rest]), " ".join([name.rpartition("/")[2], *rest])]
    return list(dict.fromkeys(seen))


def _inner_commands(words: list[str]) -> Iterator[int]:
    """Where the command starts, and then each one that it runs."""
    at = 0
    for _ in range(_MOST_WRAPPERS):
        if at >= len(words):
            return
        yield at
        name = words[at].rpartition("/")[2]
        if name not in _RUNNERS or (name == "command" and words[at + 1 : at + 2] in (["-v"], ["-V"])):
            return
        valued, operands = _RUNNERS[name]
        at += 1
        while at < len(words) and words[at].startswith("-"):
            at += 2 if words[at] in valued else 1
        at += operands
        while at < len(words) and re.match(r"\w+=", words[at]):
            at += 1
