"""Reading strict JSON, with syntax errors in plain words."""

import json
import re
from typing import Any

from cfgctl.formats.outline import Outline
from cfgctl.model import Code, Problem, Table

STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'


def parse(text: str, forgiving: bool = False) -> tuple[Table, bool]:
    # A space in the mark's place keeps every offset.
    source = " " + text[1:] if text.startswith("\ufeff") else text
    if not source.strip():
        if forgiving:
            return {}, False
        raise Problem(Code.SYNTAX, "the file is empty, which is not JSON", 0, "Write {} for no settings.")
    repeats = False

    def table(pairs: list[tuple[str, Any]]) -> Table:
        nonlocal repeats
        made = dict(pairs)
        if len(made) < len(pairs):
            repeats = True
        return made

    def constant(name: str) -> None:
        offset = next(found.start() for found in re.finditer(f"{STRING}|({name})", source) if found[1])
        raise Problem(Code.SYNTAX, f"{name} is not a JSON value", offset)

    number = _whole_if_possible if forgiving else None
    try:
        data = json.loads(source, object_pairs_hook=table, parse_constant=constant, parse_float=number)
    except json.JSONDecodeError as error:
        raise _explained(error, source) from None
    except ValueError:
        raise Problem(Code.OVER_LIMIT, "a number has thousands of digits, which is past cfgctl's limit") from None
    if type(data) is not dict:
        raise Problem(Code.SYNTAX, "the top level is not a JSON object", 0, "Settings go between { and }.")
    return data, repeats


def outline(text: str) -> Outline:
    from cfgctl.formats.json.outline import JsonOutline

    return JsonOutline(text)


def with_whole_numbers(value: Any) -> Any:
    """A value as the forgiving reader would give it back."""
    if isinstance(value, dict):
        return {name: with_whole_numbers(held) for name, held in value.items()}
    if isinstance(value, list):
        return list(map(with_whole_numbers, value))
    return _whole_if_possible(value) if isinstance(value, float) else value


def _whole_if_possible(written: str | float) -> float:
    number = float(written)
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


def _explained(error: json.JSONDecodeError, text: str) -> Problem:
    offset = error.pos
    rest, before = text[offset:], text[:offset].rstrip()
    if rest.startswith(("//", "/*", "#")):
        return Problem(Code.SYNTAX, "JSON does not allow a comment", offset, "Remove the comment.")
    if "trailing comma" in error.msg or (rest.startswith(("}", "]")) and before.endswith(",")):
        comma = offset if rest.startswith(",") else len(before) - 1
        return Problem(Code.SYNTAX, "JSON does not allow a trailing comma", comma, "Remove the comma.")
    if "escape" in error.msg:
        message = "a backslash starts an escape, so a Windows path cannot be written this way"
        return Problem(Code.SYNTAX, message, offset, "Double each backslash, or use forward slashes.")
    if rest.startswith(("'", "\u201c", "\u201d")):
        return Problem(Code.SYNTAX, "JSON strings need straight double quotes", offset)
    if error.msg.startswith(("Unterminated string", "Invalid control character")):
        return Problem(Code.SYNTAX, "a string has no closing quote, or holds a raw tab or line break", offset)
    if not rest.strip():
        return Problem(Code.SYNTAX, "the file ends before every { and [ is closed", len(before))
    if error.msg.startswith("Expecting ','"):
        return Problem(Code.SYNTAX, "a comma or a closing bracket is missing before this", offset)
    if error.msg == "Expecting value":
        return Problem(Code.SYNTAX, "a value is missing here, or is not JSON", offset, "Text needs double quotes.")
    if error.msg.startswith("Expecting property name"):
        return Problem(Code.SYNTAX, "a name in double quotes is missing here", offset)
    if error.msg.startswith("Expecting ':'"):
        return Problem(Code.SYNTAX, "a colon is missing after the name", offset)
    if error.msg == "Extra data":
        return Problem(Code.SYNTAX, "text follows the closing brace", offset)
    return Problem(Code.SYNTAX, f"invalid JSON: {error.msg[0].lower()}{error.msg[1:]}", offset)
