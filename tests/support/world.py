"""A folder that stands for a whole machine: lay files out in it, resolve them for a program, or run cfgctl there.

Names are relative to its root. In contents, link targets, arguments and variables, $ROOT stands for that root;
in what is read or printed, the root is turned back into $ROOT.
"""

import io
import json
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from cfgctl.cli.app import run
from cfgctl.system.env import Env
from cfgctl.system.filesystems import Disk, Overlay


class Link(NamedTuple):
    """In the place of a file's content, a symbolic link."""

    target: str


@dataclass
class Scenario:
    """A machine's files and a way of starting a program, which can be laid out in any world."""

    files: dict[str, Any] = field(default_factory=dict)  # as for World.write
    args: list[str] = field(default_factory=list)
    cwd: str = "repo"
    variables: dict[str, str] = field(default_factory=dict)
    tracked: list[str] = field(default_factory=list)  # files to add to the index of the checkout in repo/

    @property
    def options(self):
        """cfgctl's options for this folder and these arguments."""
        return "-C", f"$ROOT/{self.cwd}", f"--args={shlex.join(self.args)}"

    def __str__(self):
        lines = [f"cwd {self.cwd}, args {self.args}, variables {self.variables}"]
        lines += [f"--- {name}\n{content!s}".rstrip() for name, content in self.files.items()]
        return "\n".join(lines)


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class World:
    """`cwd`, `args` and `variables` say how a program is started. They are those of the scenario last laid out."""

    def __init__(self, root):
        self.root = Path(root).resolve()
        self.cwd, self.args, self.variables = "repo", [], {}

    @property
    def isolation(self):
        """The variables that keep cfgctl away from the real home and system folders."""
        return {"HOME": str(self.root / "home"), "CFGCTL_SYSTEM_ROOT": str(self.root)}

    def fill(self, text):
        return text.replace("$ROOT", str(self.root))

    def unfill(self, text):
        return text.replace(str(self.root), "$ROOT")

    def mkdir(self, *names):
        for name in names:
            (self.root / name).mkdir(parents=True, exist_ok=True)
        return self

    def write(self, files):
        """Each content is text, bytes, a Link, or data to be written as JSON."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Link):
                path.symlink_to(self.fill(content.target))
            else:
                path.write_bytes(self._encoded(content))
        return self

    def _encoded(self, content):
        text = json.dumps(content, indent=2) + "\n" if isinstance(content, dict | list) else content
        return text if isinstance(text, bytes) else self.fill(text).encode()

    def link(self, name, target):
        return self.write({name: Link(target)})

    def read(self, name):
        return self.unfill((self.root / name).read_bytes().decode())

    def lay_out(self, scenario):
        self.write(scenario.files).mkdir("home", scenario.cwd)
        for name in scenario.tracked:
            variables = {**self.isolation, "PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
            subprocess.run(["git", "add", self.root / name], cwd=self.root / "repo", env=variables, check=True)
        self.cwd = scenario.cwd
        self.args = [self.fill(word) for word in scenario.args]
        self.variables = {name: self.fill(value) for name, value in scenario.variables.items()}
        return self

    def overlay(self, files, base=None):
        """The disk as it would be with these files written, or deleted where the content is None."""
        contents = {str(self.root / name): None if new is None else self._encoded(new) for name, new in files.items()}
        return Overlay(base or Disk(), contents)

    def resolve(self, program, **changes):
        """`changes` are to fields of the Env, such as `platform` or `files`."""
        env = Env.of(str(self.root / self.cwd), self.isolation | self.variables, self.args)
        return program.resolve(replace(env, **changes))

    def run(self, *argv):
        """The command, with the variables and working folder of this process. The `world` fixture sets those."""
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
        with redirect_stdout(out), redirect_stderr(err):
            status = run([self.fill(word) for word in argv])
        return Done(status, *(self.unfill(stream.buffer.getvalue().decode()) for stream in (out, err)))

    def command(self, *argv):
        """The same as a process of its own."""
        return [sys.executable, "-m", "cfgctl", *map(self.fill, argv)]

    def spawn(self, *argv, **options):
        return subprocess.run(self.command(*argv), capture_output=True, text=True, timeout=60, **options)

    def explain(self, *argv):
        return self.run("explain", "--json", "--show-secrets", *argv).json

    def findings(self, *argv):
        return self.run("validate", "--json", *argv).json["findings"]
