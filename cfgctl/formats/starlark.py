"""Running a Starlark file in its sandbox, to record the calls that it makes."""

import contextlib
import os
import pickle
import re
import subprocess
import sys
import time
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import starlark

from cfgctl.model import Code, Problem

SECONDS = 3  # of processor time, so that a busy machine gives the same answer
_MOST_CALLS = 200_000
_MOST_BYTES = 2**30
_LITERAL = re.compile(r'''"""(?:[^\\]|\\.)*?"""|\'\'\'(?:[^\\]|\\.)*?\'\'\'|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*\'''')
_F_STRING = re.compile(r"""\bfr?["']""")
_CODE_TOKEN = re.compile(rf"""(?s)#[^\n]*|\bf(r?)(\"\"\"|'''|"|')|{_LITERAL.pattern}|![rs](?=\s*\}})|[][{{}}(),]""")
# After these words an error quotes a name, a type or an operator. Anything else in quotes may be the file's data.
_QUOTES_NO_DATA = r"(?:[Vv]ariable|types?|attribute|Operation|symbol|keyword|identifier|parameter|` and) $"


class Call(NamedTuple):
    function: str
    line: int
    args: list[Any]
    keywords: dict[str, Any]
    has_tuple: bool  # tuples arrive here as lists


_Outcome = tuple[list[Call], tuple[Code, str, int] | None]


def calls(text: str, functions: tuple[str, ...]) -> tuple[list[Call], Problem | None]:
    """The calls made before the file ended or failed, and why it failed."""
    is_plain = _is_only_calls(text, functions)
    made, failure = _interpreter(functions).run(text, SECONDS) if is_plain else _contained(text, functions)
    return made, failure and Problem(*failure[:2], line=failure[2])


def _is_only_calls(text: str, functions: tuple[str, ...]) -> bool:
    """Most files only call the functions on shallow literals. They cannot run away, so they need no child process."""
    code = re.sub(rf"(?s)#[^\n]*|{_LITERAL.pattern}", " ", text)
    brackets = re.sub(rf"\b(?:(?:{'|'.join(functions)})(?=\()|\w+\s*=(?!=)|True|False)|[\s,]+", "", code)
    return not brackets.strip("()[]") and max(accumulate(1 if each in "([" else -1 for each in brackets), default=0) < 8


def _over_limit() -> _Outcome:
    limits = f"{SECONDS} seconds, {_MOST_BYTES >> 30} GiB, {_MOST_CALLS:,} calls, and the depth of its stack"
    return [], (Code.OVER_LIMIT, f"running the file takes more than cfgctl's limits: {limits}", 1)


def _contained(text: str, functions: tuple[str, ...]) -> _Outcome:
    """In a child process: nothing interrupts a built-in function, and a full heap or stack aborts the interpreter."""
    # -P keeps the working folder, which may be an untrusted project, off the child's import path.
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((text, functions, SECONDS)),
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
    )
    made, failure = _over_limit() if done.returncode else pickle.loads(done.stdout)
    return [Call(*call) for call in made], failure


def _serve() -> None:
    text, functions, seconds = pickle.load(sys.stdin.buffer)
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds + 1, resource.RLIMIT_DATA: _MOST_BYTES}
        for name, most in limits.items():
            with contextlib.suppress(ValueError, OSError):  # it is lower already
                resource.setrlimit(name, (most, most))
    made, failure = _interpreter(functions).run(text, seconds)
    pickle.dump((list(map(tuple, made)), failure), sys.stdout.buffer)


class _Interpreter:
    def __init__(self, functions: tuple[str, ...]) -> None:
        self._made: list[Call] = []
        self._globals = starlark.Globals.standard()
        self._dialect = starlark.Dialect.extended()
        self._dialect.enable_f_strings = True
        self._loading = f"load('fronts', {', '.join(map(repr, functions))})"
        # A Python function is told no line number, so a Starlark function stands in front of it.
        fronts = "".join(
            f"def {name}(*args, **named):\n  record({name!r}, call_stack(), args, named, repr([list(args), named]))\n"
            for name in functions
        )
        recorder = starlark.Module()
        recorder.add_callable("record", self._record)
        with_stack = starlark.Globals.extended_by([starlark.LibraryExtension.CallStack])
        starlark.eval(recorder, starlark.parse("fronts", fronts, self._dialect), with_stack)
        self._fronts = recorder.freeze()

    def _record(self, function: str, stack: str, args: list[Any], keywords: dict[str, Any], spelled: str) -> None:
        line = int(stack.rpartition("* file:")[2].partition(",")[0])
        has_tuple = "(" in spelled and "(" in _LITERAL.sub("", spelled)
        self._made.append(Call(function, line, args, keywords, has_tuple))

    def run(self, text: str, seconds: float) -> _Outcome:
        self._made = []
        deadline = time.process_time() + seconds

        def is_over() -> bool:
            return len(self._made) > _MOST_CALLS or time.process_time() > deadline

        module, loading = starlark.Module(), starlark.parse("loading", self._loading, self._dialect)
        starlark.eval(module, loading, self._globals, starlark.FileLoader(lambda _: self._fronts))
        try:
            source = _without_f_strings(text, 0)[0] if _F_STRING.search(text) else text
            program = starlark.parse("file", source, self._dialect)
            starlark.eval_with(starlark.EvalOptions(check_cancelled=is_over), module, program, self._globals)
        except starlark.StarlarkError as error:
            if is_over():
                return _over_limit()
            lines = re.findall(r"(?m)^ *(?:-->|\*) file:(\d+)", str(error))
            return self._made, (Code.SYNTAX, _cause(str(error)), int(lines[-1]) if lines else 1)
        return self._made, None


_interpreter = cache(_Interpreter)


def _cause(error: str) -> str:
    said = re.search(r"(?m)^error: (.*)", error)
    cause = (said[1] if said else error.partition("\n")[0]).partition(", expected one of")[0]
    if cause.startswith("fail:"):
        return "the file calls fail()"
    if "--> fronts:" in error and "overflow" not in cause:
        return "an argument is of a type that no rule takes"
    if "loader" in cause.lower():
        return "load is not available: each file stands alone"
    for quoted in re.finditer(r"""(['"`]).*?(?:\1|$)""", cause):
        if len(quoted[0]) > 3 and not re.search(_QUOTES_NO_DATA, cause[: quoted.start()]):
            return cause[: quoted.start()] + "…"
    return cause


def _without_f_strings(text: str, start: int, in_field: bool = False) -> tuple[str, int]:
    """This Starlark takes only names in an f-string, where newer ones take any expression: call format instead.

    Returns the code up to the end of the text or of the field, and where that is.
    """
    pieces, depth, at = [], 0, start
    while token := _CODE_TOKEN.search(text, at):
        pieces.append(text[at : token.start()])
        if in_field and not depth and token[0] in ("}", "!r", "!s", ","):
            return "".join(pieces), token.start()
        depth += (token[0] in "([{") - (token[0] in ")]}")
        piece, at = _format_call(text, token) if token[2] else (token[0], token.end())
        pieces.append(piece)
    return "".join(pieces) + text[at:], len(text)


def _format_call(text: str, opening: re.Match[str]) -> tuple[str, int]:
    template, at, quote = [opening[0][1:]], opening.end(), opening[2]
    fields: list[str] = []
    while token := re.compile(rf"(?s)\\[^{{}}]|\{{\{{|\}}\}}|[{{}}]|{quote}").search(text, at):
        template.append(text[at : token.end()])
        at = token.end()
        if token[0] == quote:
            return f"{''.join(template)}.format({', '.join(fields)})", at
        if token[0] == "}":
            break
        if token[0] == "{":
            field, end = _without_f_strings(text, at, in_field=True)
            closing = re.compile(r"(![rs])?\s*\}").match(text, end)
            if not closing or not field.strip():
                break
            fields.append(f"({field})")
            template.append(f"{closing[1] or ''}}}")
            at = closing.end()
    # Left as it is, for the parser to refuse.
    return text[opening.start() :], len(text)


if __name__ == "__main__":
    _serve()
