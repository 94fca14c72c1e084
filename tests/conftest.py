"""Every test gets a world of its own: a home, a repository and system folders under one temporary root."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from cfgctl.__main__ import run

settings.register_profile("quick", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("quick")

REPOSITORY = Path(__file__).parent.parent
CODEX, CLAUDE = "home/.codex/config.toml", "home/.claude/settings.json"
CODEXIFY = "home/.codexify/codexify.config.json"
TRUSTED = '[projects."$ROOT/repo"]\ntrust_level = "trusted"\n'


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class World:
    """In file contents and arguments, $ROOT stands for the root; in output, the root is turned back into $ROOT."""

    def __init__(self, root, capsys):
        self.root = root
        self._capsys = capsys

    def write(self, files):
        """Text, bytes, or data to be written as JSON."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content, indent=2) + "\n" if isinstance(content, dict | list) else content
            path.write_bytes(text if isinstance(text, bytes) else self.fill(text).encode())
        return self

    def link(self, name, target):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).symlink_to(self.fill(target))
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode().replace(str(self.root), "$ROOT")

    def fill(self, text):
        return text.replace("$ROOT", str(self.root))

    def run(self, *argv):
        status = run([self.fill(word) for word in argv])
        return Done(status, *(text.replace(str(self.root), "$ROOT") for text in self._capsys.readouterr()))

    def command(self, *argv):
        """The same as a process of its own."""
        return [sys.executable, "-m", "cfgctl", *map(self.fill, argv)]

    def spawn(self, *argv, **options):
        return subprocess.run(self.command(*argv), capture_output=True, text=True, timeout=60, **options)

    def explain(self, *argv):
        return self.run("explain", "--json", "--show-secrets", *argv).json

    def findings(self, *argv):
        return self.run("validate", "--json", *argv).json["findings"]


@pytest.fixture
def world(tmp_path, monkeypatch, capsys):
    root = tmp_path.resolve()
    made = World(root, capsys).write({"repo/.git/HEAD": "ref: refs/heads/main\n"})
    (root / "home").mkdir()
    kept = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "PYTHONPATH": str(REPOSITORY)}
    for name in list(os.environ):
        if not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in {**kept, "HOME": str(root / "home"), "CFGCTL_SYSTEM_ROOT": str(root)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(root / "repo")
    return made
