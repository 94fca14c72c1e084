"""Running a Starlark file in its sandbox, to record the calls that it makes."""

from __future__ import annotations

import re
import time
from typing import Any, NamedTuple

import starlark

from cfgctl.model import Problem

SECONDS = 5
_MOST_CALLS = 200_000


class Call(NamedTuple):
    function: str
    line: int
    args: list[Any]
    keywords: dict[str, Any]
    has_tuple: bool  # tuples arrive here as lists


def calls(text: str, functions: tuple[str, ...]) -> list[Call]:
    """Offsets in a Problem are line numbers."""
    made: list[Call] = []
    deadline = time.monotonic() + SECONDS

    def is_over() -> bool:
        return len(made) > _MOST_CALLS or time.monotonic() > deadline

    def record(function: str, stack: str, args: list[Any], keywords: dict[str, Any], spelled: str) -> None:
        line = int(re.findall(r"\* file:(\d+),", stack)[-1])
        has_tuple = "(" in spelled and "(" in re.sub(r'"(?:[^"\\]|\\.)*"', "", spelled)
        made.append(Call(function, line, args, keywords, has_tuple))

    dialect = starlark.Dialect.extended()
    dialect.enable_f_strings = True
    # A Python function is told no line number, so a Starlark function stands in front of it.
    recorder, module = starlark.Module(), starlark.Module()
    recorder.add_callable("record", record)
    fronts = "".join(
        f"def {name}(*args, **named):\n  record({name!r}, call_stack(), args, named, repr([list(args), named]))\n"
        for name in functions
    )
    with_stack = starlark.Globals.extended_by([starlark.LibraryExtension.CallStack])
    starlark.eval(recorder, starlark.parse("fronts", fronts, dialect), with_stack)
    frozen, standard = recorder.freeze(), starlark.Globals.standard()
    loading = starlark.parse("loading", f"load('fronts', {', '.join(map(repr, functions))})", dialect)
    starlark.eval(module, loading, standard, starlark.FileLoader(lambda _: frozen))
    try:
        program = starlark.parse("file", _with_format_calls(text), dialect)
        starlark.eval_with(starlark.EvalOptions(check_cancelled=is_over), module, program, standard)
    except starlark.StarlarkError as error:
        if is_over():
            raise Problem(
                "over-limit", f"the file runs for more than {SECONDS} seconds, which is cfgctl's limit"
            ) from None
        said, line = re.search(r"^error: (.*)", str(error), re.M), re.search(r"(?:-->|\*) file:(\d+)", str(error))
        cause = re.sub(r"""(['"`])[^'"`]{24,}\1""", "…", said[1] if said else str(error).partition("\n")[0])
        raise Problem("syntax", cause.partition(", expected one of")[0], int(line[1]) if line else 1) from None
    return made


def _with_format_calls(text: str) -> str:
    """This Starlark takes only names in an f-string, where newer ones take any expression."""

    def rewrite(found: re.Match[str]) -> str:
        if not found["formatted"]:
            return found[0]
        fields: list[str] = []

        def take(field: re.Match[str]) -> str:
            fields.extend(filter(None, [field[1]]))
            return "{}" if field[1] else field[0]

        template = re.sub(r"\{\{|\}\}|\{([^{}]+)\}", take, found["literal"])
        return found[0] if all(map(str.isidentifier, fields)) else f"{template}.format({', '.join(fields)})"

    literal = r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*\''''
    return (
        re.sub(rf"#.*|(?P<formatted>\bf)?(?P<literal>{literal})", rewrite, text)
        if re.search(r"""\bf["']""", text)
        else text
    )
