"""cfgctl __complete SHELL LINE: the answer to a Tab press at the end of LINE, for the scripts in scripts.py.

The first line of the reply is "files", "folders", "words", or "stems" if no space is to follow. Each other line is
an offer, in the form that the shell's script takes.
"""

import os
import sys
from collections.abc import Mapping

from typer.core import TyperGroup

from cfgctl.cli.completion.typed_line import TypedLine
from cfgctl.cli.completion.words import Offered, words_after

_BASH_LISTS = "?"  # COMP_TYPE holds this character's number when the offers will be shown and not inserted


def answer(app: TyperGroup, shell: str, text: str, *details: str) -> None:
    line = TypedLine(text)
    offered = words_after(app, line.words[1:], line.last)
    rows = _bash(offered, line, *details) if shell == "bash" else {"zsh": _zsh, "fish": _fish}[shell](offered)
    kind = offered.paths or ("stems" if any(_is_stem(offered, word) for word in offered.words) else "words")
    sys.stdout.buffer.write(os.fsencode("\n".join([kind, *rows, ""])))


def _is_stem(offered: Offered, word: str) -> bool:
    return bool(offered.goes_on) and word.endswith(offered.goes_on)


def _fish(offered: Offered) -> list[str]:
    # Fish quotes all that it inserts, but for a leading tilde.
    return [f"{word}\t{help}" for word, help in offered.words.items() if not word.startswith("~")]


def _zsh(offered: Offered) -> list[str]:
    """The ending (or a space), then WORD:HELP as _describe reads it."""
    rows = []
    for word, help in offered.words.items():
        stem, ending = (word[:-1], word[-1]) if _is_stem(offered, word) else (word, " ")
        rows.append(ending + _backslashed(stem, "\\:") + (":" + _backslashed(help, "\\") if help else ""))
    return rows


def _bash(offered: Offered, line: TypedLine, replaced: str = "", action: str = "9", columns: str = "80") -> list[str]:
    """Bash puts an offer in the place of `replaced` as it is, so the quoting is done here."""
    if chr(int(action)) == _BASH_LISTS and len(offered.words) > 1:
        return _listing(offered.words, int(columns))
    kept = replaced.removesuffix("\\") if line.ends_in_backslash else replaced
    rows = [kept + _quoted(word[len(line.last) :], line.quote) for word in offered.words]
    # Bash closes an open quote itself, unless the text ends in that character.
    return [rows[0] + line.quote] if len(rows) == 1 and rows[0].endswith(line.quote) else rows


def _listing(words: Mapping[str, str], columns: int) -> list[str]:
    """Bash has no place for help, so it goes into lines too wide to stand side by side."""
    if not any(words.values()):
        return list(words)
    widest = min(max(map(len, words)), columns // 2)
    return [f"{word:{widest}}  {help}"[: columns - 2].ljust(columns // 2) for word, help in words.items()]


def _quoted(text: str, open_quote: str) -> str:
    if open_quote == "'":
        return text.replace("'", "'\\''")
    if open_quote:
        return _backslashed(text, '$`"\\').replace("!", '"\\!"')
    return "".join(char if char.isalnum() or char in "_-./=:@%+," else "\\" + char for char in text)


def _backslashed(text: str, special: str) -> str:
    return text.translate({ord(char): "\\" + char for char in special})
