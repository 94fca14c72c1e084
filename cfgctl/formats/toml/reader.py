"""Reading TOML 1.1, with syntax errors in plain words."""

import math
import re
from typing import Any

import tomli

from cfgctl.formats.outline import Outline
from cfgctl.model import Code, Key, Problem, Table, keys

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789abcdefABCDEF_", b"0" * 22)


def parse(text: str, forgiving: bool = False) -> tuple[Table, bool]:
    # A space in the mark's place keeps every offset.
    source = " " + text[1:] if text.startswith("\ufeff") else text

    def finite(written: str) -> float:
        if math.isinf(number := float(written)) and "inf" not in written:
            raise Problem(Code.SYNTAX, "this number is too large for 64 bits", source.find(written))
        return number

    try:
        data = tomli.loads(source, parse_float=finite)
    except tomli.TOMLDecodeError as error:
        raise _explained(error, text) from None
    except ValueError:
        raise Problem(Code.SYNTAX, "a number does not fit in 64 bits") from None
    if "\r\n" in source and ('"""' in source or "'''" in source):
        data = tomli.loads(_with_returns_escaped(source))
    if b"0" * 16 in text.encode("utf-8", "replace").translate(_DIGITS_AS_ZERO):
        _refuse_wide_integers(data, (), text)
    return data, False


def outline(text: str) -> Outline:
    from cfgctl.formats.toml.outline import TomlOutline

    return TomlOutline(text)


def _with_returns_escaped(source: str) -> str:
    """tomli turns CRLF inside a multi-line string into LF; Rust's reader keeps it."""
    from cfgctl.formats.toml.outline import STRING

    def escape(token: re.Match[str]) -> str:
        quotes, body = token[0][:3], token[0][3:-3]
        if quotes not in ('"""', "'''") or "\r\n" not in body:
            return token[0]
        if quotes == "'''":
            body = body.replace("\\", "\\\\").replace('"', '\\"')
        # The break after the opening quotes, and one after a backslash, are not part of the value.
        kept = re.sub(r"(\A\r\n|\\[ \t]*\r?\n[ \t\r\n]*|\\.)|\r\n", lambda found: found[1] or "\\r\n", body)
        return f'"""{kept}"""'

    return re.sub(f"#.*|{STRING}", escape, source)


def _refuse_wide_integers(data: Any, at: Key, text: str) -> None:
    for name, value in keys.members(data):
        if type(value) is int and not -(2**63) <= value < 2**63:
            raise Problem(Code.SYNTAX, "this number does not fit in 64 bits", outline(text).offset((*at, name)))
        if type(value) is dict or type(value) is list:
            _refuse_wide_integers(value, (*at, name), text)


def _explained(error: tomli.TOMLDecodeError, text: str) -> Problem:
    from cfgctl.formats.toml import outline as toml_outline

    # tomli counts offsets after turning CRLF into LF, so go by line and column.
    lines = text.split("\n")
    line = lines[error.lineno - 1]
    offset = sum(map(len, lines[: error.lineno - 1])) + error.lineno - 1 + error.colno - 1
    said = error.msg
    if said.startswith(("Cannot", "Duplicate")):
        # tomli points past the value, which may be many lines below its key.
        return _repeated(said, text.rfind("\n", 0, toml_outline.last_value(text[:offset])) + 1)
    if said.startswith(("Unescaped '\\'", "Invalid hex value", "Escaped character")):
        message = "a backslash in double quotes starts an escape, so a Windows path cannot be written this way"
        hint = "Use single quotes, or double each backslash."
        return Problem(Code.SYNTAX, message, text.rfind("\\", 0, offset), hint)
    if re.search(r"\r(?!$)", line) or (line.endswith("\r") and len(lines) == error.lineno):
        return Problem(Code.SYNTAX, "a line ends in a carriage return alone", offset, "Save with LF or CRLF line ends.")
    if said.startswith(("Unterminated string", "Expected \"'")) or said.endswith("character '\\n'"):
        quote = toml_outline.unclosed_quote(text)
        offset = offset if quote is None else quote
        hint = "Close it " + ("with three quotes." if text.startswith(('"""', "'''"), offset) else "on the same line.")
        return Problem(Code.SYNTAX, "a string has no closing quote", offset, hint)
    if said.startswith(("Illegal character", "Found invalid character")):
        return Problem(Code.SYNTAX, "a control character stands here", offset, "Remove it, or write it as an escape.")
    if text.startswith(("\u201c", "\u201d", "\u2018", "\u2019"), offset):
        return Problem(Code.SYNTAX, "typographic quotes do not make a string", offset, 'Use straight quotes (").')
    if text.startswith(("//", ";"), offset):
        return Problem(Code.SYNTAX, "this is not a TOML comment", offset, "Start comments with #.")
    if said.startswith("Unclosed"):
        offset = offset if text[offset:].strip() else len(text.rstrip())
        return Problem(Code.SYNTAX, "a comma or a closing bracket is missing here", offset)
    if said.startswith("Invalid value"):
        offset = min(offset, len(text.rstrip()))
        hint = 'Text needs quotes: name = "text".'
        return Problem(Code.SYNTAX, "a value is missing here, or is not TOML", offset, hint)
    if said.startswith("Expected newline"):
        return Problem(Code.SYNTAX, "more text follows where the line should end", offset, "Text needs quotes.")
    if said.startswith(("Invalid statement", "Invalid initial character", "Expected '='")):
        message = "this is neither a name with = and a value, nor a [header]"
        return Problem(Code.SYNTAX, message, offset, "Odd names need quotes.")
    return Problem(Code.SYNTAX, f"invalid TOML: {said[0].lower()}{said[1:]}", offset)


def _repeated(said: str, offset: int) -> Problem:
    if said.startswith("Cannot declare"):
        return Problem(Code.SYNTAX, "this table is written twice", offset, "Move its keys under the first header.")
    if said.startswith(("Cannot overwrite", "Duplicate")):
        return Problem(Code.SYNTAX, "this key is set twice (a duplicate key)", offset, "Keep one of the two.")
    message = "this table is written twice: once here, and once with braces, dotted keys or another header"
    return Problem(Code.SYNTAX, message, offset, "Keep all its keys in one place.")
