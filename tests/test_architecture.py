"""Data flows one way, and the core names no program."""

import ast
import json
import re
import sys

import pytest

from cfgctl import programs
from cfgctl.core.catalog import KINDS
from cfgctl.core.codes import CODES
from cfgctl.core.shapes import Report
from tests.conftest import REPOSITORY

PACKAGE = REPOSITORY / "cfgctl"
SOURCES = sorted(PACKAGE.rglob("*.py"))
BASE = {"model", "keys", "__version__"}
MAY_IMPORT = {
    "formats": BASE | {"formats"},
    "core": BASE | {"formats", "core", "secrets", "migrate"},
    "programs": BASE | {"formats", "core", "secrets", "migrate", "programs"},
    "render": BASE | {"formats", "core", "secrets", "migrate", "render"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_downwards():
    wrong = [
        (path.name, name)
        for path in SOURCES
        for name in imports(path)
        if name.startswith("cfgctl.")
        and (allowed := MAY_IMPORT.get(path.relative_to(PACKAGE).parts[0]))
        and name.split(".")[1] not in allowed
    ]
    assert wrong == []


def test_nothing_runs_a_command_or_opens_a_connection():
    used = {name.split(".")[0] for path in SOURCES for name in imports(path)}
    assert not used & {"subprocess", "socket", "http", "requests", "multiprocessing"}


def test_only_programs_name_a_program():
    names = "|".join(program.name for program in programs.every())
    shared = [path for folder in ("core", "formats", "render", "cli") for path in (PACKAGE / folder).glob("*.py")]
    # The table holds the examples of --help.
    assert [path.name for path in shared if path.name != "table.py" and re.search(names, path.read_text(), re.I)] == []


def test_every_code_that_the_source_uses_is_listed():
    calls = (node for path in SOURCES for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call))
    positions = {"Finding": 1, "Fault": 0, "Problem": 0}
    used = {
        argument.value
        for call in calls
        if (position := positions.get(getattr(call.func, "id", ""))) is not None
        for argument in call.args[position : position + 1]
        if isinstance(argument, ast.Constant) and argument.value
    }
    assert len(used) > 20
    assert used <= set(CODES)


@pytest.mark.parametrize("program", programs.every(), ids=lambda program: program.name)
def test_catalogs_are_sound(program):
    rows = program.catalog.file("config")
    assert set(program.catalog.file("help")) <= set(rows)
    for pattern, row in rows.items():
        assert set(row.get("type", ())) <= set(KINDS)
        if "default" in row:
            assert not Report(row["default"], program.catalog.spec(pattern)).faults, pattern


TOY = {
    "__init__.py": """
from cfgctl.core.program import Program
from cfgctl.formats.dialect import Dialect

PROGRAM = Program(__name__, "Toy", Dialect("toml"), layers=("user", "project"), unseen="nothing", restart="Restart it.")
""",
    "places.py": """
def target(env, layer):
    return layer or "user", f"{env.cwd if layer == 'project' else env.home}/toy.toml"

def configured(env):
    return env.exists(target(env, "user")[1])

def classify(env, path):
    return ("config", "project") if path.endswith("/toy.toml") else None
""",
    "layers.py": """
from cfgctl.core.findings import Finding
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Report
from cfgctl.core.stack import Stack
from . import PROGRAM

def load(env):
    return load_files(env, [PROGRAM.target(env, layer) for layer in PROGRAM.layers])

def load_files(env, files):
    stack = Stack(PROGRAM, env)
    stack.layers = [Layer(name, env.document(path, PROGRAM.dialect)) for name, path in files]
    for layer in stack.layers:
        layer.report = Report(layer.data, stack.spec)
        stack.findings += [Finding("fatal", f.code, layer.origin(f.key), f.text) for f in layer.report.faults]
    stack.fill_defaults()
    return stack
""",
    "catalog/config.json": json.dumps(
        {
            "": {"type": ["object"], "release": "1"},
            "speed": {"type": ["integer"], "default": 1},
            "wheels": {"type": ["array"], "merge": "append"},
        }
    ),
    "catalog/legacy.json": json.dumps(
        [{"old": "pace", "new": "speed", "state": "dead", "tier": "unsafe", "why": "Renamed."}]
    ),
}


def test_a_fourth_program_is_one_folder(world, monkeypatch, request):
    world.write({f"extra/toy/{name}": text for name, text in TOY.items()})
    monkeypatch.setattr(programs, "__path__", [*programs.__path__, str(world.root / "extra")])
    request.addfinalizer(lambda: [sys.modules.pop(name) for name in list(sys.modules) if ".programs.toy" in name])
    world.write({"home/toy.toml": 'pace = 3 # brisk\nwheels = ["a"]\n'})
    assert world.run("get", "speed").out == "1\n"
    assert world.run("set", "wheels", "--add", "b", "--layer", "project").status == 0
    assert world.explain("wheels")["value"] == ["a", "b"]
    assert world.run("set", "speed", "fast").status == 2
    assert [finding["code"] for finding in world.findings()] == ["removed-key"]
    assert world.run("validate", ".", "--json").json == {"files": 1, "waived": 0, "excluded": 0, "findings": []}
    world.run("migrate", "--write", "--unsafe")
    assert world.read("home/toy.toml").startswith("speed = 3 # brisk\n")
    assert world.run("files").out.startswith("Toy")
