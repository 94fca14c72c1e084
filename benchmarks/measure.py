"""Running one case under the stopwatch, in a folder of its own input."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import inputs
from benchmarks.cases import Case
from scripts.real.sandbox import Sandbox

_STOPWATCH = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]


class Sample(NamedTuple):
    wall: float  # seconds
    cpu: float
    peak: float  # bytes


class FailedError(Exception):
    """A command did not succeed, so its time would mean nothing."""


class Bench:
    def __init__(self, scratch: Path, executables: dict[str, str], schema: Path) -> None:
        self._scratch = scratch
        self._executables = executables
        self._schema = schema
        self._roots: dict[tuple[inputs.Input, bool], Path] = {}

    def sample(self, case: Case) -> Sample:
        tool = case.task.tool
        is_agent = tool not in self._executables
        root = self._root(case.input, is_agent)
        argv = [self._executables.get(tool, tool), *self._words(case.task.words, root)]
        job = {"argv": argv, "on_terminal": case.on_terminal, "dialogue": _dialogue(tool, root)}
        # The sealed command ends in the program's name; the stopwatch takes its place and starts it.
        seal = Sandbox(root=root).command_line(tool)[:-1] if is_agent else []
        with _writes_taken_back(root):
            if case.task.before:
                _run([argv[0], *shlex.split(case.task.before)], root)
            result = json.loads(_run([*seal, *_STOPWATCH], root, json.dumps(job)))
        if "failure" in result:
            raise FailedError(result["failure"])
        return Sample(**result)

    def version(self, tool: str) -> str:
        return _run([self._executables[tool], "--version"], self._root(inputs.SMALL, False)).splitlines()[0]

    def _root(self, wanted: inputs.Input, is_agent: bool) -> Path:
        """The agents write into their home, so they get a copy of their own."""
        if (wanted, is_agent) not in self._roots:
            root = self._roots[wanted, is_agent] = self._scratch / str(len(self._roots))
            wanted.write(root)
        return self._roots[wanted, is_agent]

    def _words(self, text: str, root: Path) -> Iterator[str]:
        for word in shlex.split(text):
            if word == "FILES":
                yield from sorted(
                    f"packages/{package.name}/.claude/settings.json" for package in (root / "repo/packages").iterdir()
                )
            else:
                yield str(self._schema) if word == "SCHEMA" else word


def _run(argv: list[str], root: Path, stdin: str = "") -> str:
    variables = {
        "PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
        "HOME": str(root / "home"),
        "CFGCTL_SYSTEM_ROOT": str(root),
        "XDG_STATE_HOME": str(root / "state"),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "TERM": "xterm-256color",
    }
    done = subprocess.run(argv, cwd=root / "repo", env=variables, input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise FailedError(done.stderr)
    return done.stdout


@contextmanager
def _writes_taken_back(root: Path) -> Iterator[None]:
    before = {root / name: (root / name).read_bytes() for name in (inputs.CODEX, inputs.CLAUDE, inputs.CODEXIFY)}
    try:
        yield
    finally:
        shutil.rmtree(root / "state", ignore_errors=True)
        for path, content in before.items():
            if path.read_bytes() != content:
                path.write_bytes(content)


def _dialogue(tool: str, root: Path) -> list[tuple[str, str]]:
    def lines(*messages: dict[str, Any]) -> str:
        return "".join(json.dumps(message) + "\n" for message in messages)

    if tool == "codex":
        hello = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "cfgctl", "version": "0"}}}
        read = {"id": 2, "method": "config/read", "params": {"includeLayers": True, "cwd": str(root / "repo")}}
        return [(lines(hello), '"id":1,"result"'), (lines({"method": "initialized"}, read), '"id":2,"result"')]
    if tool == "claude":
        request = {"type": "control_request", "request_id": "1", "request": {"subtype": "get_settings"}}
        return [(lines(request), '"effective":')]
    return []
