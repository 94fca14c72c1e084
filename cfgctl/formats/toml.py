"""Reading TOML 1.1, with syntax errors in plain words."""

from __future__ import annotations

import re
from typing import Any

import tomli

from cfgctl import keys
from cfgctl.model import Key, Problem, Table

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789abcdefABCDEF_", b"0" * 22)


def parse(text: str, forgiving: bool = False) -> tuple[Table, bool]:
    # A space in the mark's place keeps every offset.
    source = " " + text[1:] if text.startswith("\ufeff") else text
    try:
        data = tomli.loads(source)
    except tomli.TOMLDecodeError as error:
        raise _explained(error, text) from None
    except ValueError:
        raise Problem("syntax", "a number does not fit in 64 bits") from None
    if b"0" * 16 in text.encode("utf-8", "replace").translate(_DIGITS_AS_ZERO):
        _refuse_wide_integers(data, (), text)
    return data, False


def outline(text: str) -> Any:
    from cfgctl.formats.toml_outline import TomlOutline

    return TomlOutline(text)


def _refuse_wide_integers(data: Any, at: Key, text: str) -> None:
    for name, value in keys.members(data):
        if type(value) is int and not -(2**63) <= value < 2**63:
            raise Problem("syntax", "this number does not fit in 64 bits", outline(text).offset((*at, name)))
        if type(value) is dict or type(value) is list:
            _refuse_wide_integers(value, (*at, name), text)


def _explained(error: tomli.TOMLDecodeError, text: str) -> Problem:
    # tomli counts offsets after turning CRLF into LF, so go by line and column.
    lines = text.split("\n")
    line = lines[error.lineno - 1]
    offset = sum(map(len, lines[: error.lineno - 1])) + error.lineno - 1 + error.colno - 1
    start = offset - error.colno + 1
    said = error.msg
    if "\\" in line and said.startswith(("Unescaped '\\'", "Invalid hex value", "Escaped character")):
        message = "a backslash in double quotes starts an escape, so a Windows path cannot be written this way"
        return Problem("syntax", message, offset, "Use single quotes, or double each backslash.")
    if said.startswith("Cannot declare"):
        return Problem("syntax", "this table is written twice", start, "Move its keys under the first header.")
    if said.startswith(("Cannot overwrite", "Duplicate inline table key")):
        return Problem("syntax", "this key is set twice (a duplicate key)", start, "Keep one of the two.")
    if said.startswith(("Cannot mutate immutable", "Cannot redefine")):
        message = "this table is written twice: once here, and once with braces, dotted keys or another header"
        return Problem("syntax", message, start, "Keep all its keys in one place.")
    if re.search(r"\r(?!$)", line) or (line.endswith("\r") and len(lines) == error.lineno):
        return Problem("syntax", "a line ends in a carriage return alone", offset, "Save with LF or CRLF line ends.")
    if said.startswith(
        ("Illegal character '\\n'", "Unterminated string", "Found invalid character '\\n'", "Expected \"'")
    ):
        return Problem("syntax", "a string has no closing quote", offset, "Close it on the same line.")
    if re.search("[\u201c\u201d\u2018\u2019]", text[offset : offset + 1]):
        return Problem("syntax", "typographic quotes do not make a string", offset, 'Use straight quotes (").')
    if said.startswith("Invalid value"):
        return Problem("syntax", "a value is missing here, or is not TOML", offset, 'Text needs quotes: key = "text".')
    if line.lstrip().startswith(("//", ";")):
        return Problem("syntax", "this is not a TOML comment", offset, "Start comments with #.")
    return Problem("syntax", f"invalid TOML: {said[0].lower()}{said[1:]}", offset)
