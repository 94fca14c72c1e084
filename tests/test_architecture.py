"""Imports point one way, shared code names no program, and the types catch mistakes at the joints."""

import ast
import re
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest

from cfgctl import programs
from cfgctl.catalog.catalog import KINDS, Catalog
from cfgctl.catalog.keywords import Row
from cfgctl.catalog.shapes import ShapeCheck
from cfgctl.formats.dialect import Dialect
from cfgctl.model import PlacedFile, Scope
from cfgctl.resolve.assets import AssetKind, settings_files
from cfgctl.resolve.builder import Builder
from cfgctl.resolve.layers import Draft
from cfgctl.resolve.program import Checker, Migrator, Program
from tests.support.places import REPOSITORY

PACKAGE = REPOSITORY / "cfgctl"
SOURCES = sorted(PACKAGE.rglob("*.py"))
# Each may import those before it. catalog and secrets need each other: a message about a bad value masks that value.
ORDER = [
    {"model", "__version__"}, {"formats"}, {"system"}, {"catalog", "secrets"}, {"resolve"}, {"checks"}, {"edit"},
    {"migrate"}, {"programs"}, {"results"}, {"api"}, {"render"}, {"cli"}, {"__main__"},
]  # fmt: skip


def imports(node):
    """Those that only the type checker sees do not count."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        yield from (name for child in ast.iter_child_nodes(node) for name in imports(child))


IMPORTS = [(path.relative_to(PACKAGE), name) for path in SOURCES for name in imports(ast.parse(path.read_text()))]


def test_imports_point_downwards():
    rank = {name: position for position, names in enumerate(ORDER) for name in names}
    own = [(path, name) for path, name in IMPORTS if name.startswith("cfgctl.")]
    assert [
        (str(path), name) for path, name in own if rank[name.split(".")[1]] > rank[path.parts[0].removesuffix(".py")]
    ] == []


def test_only_the_starlark_sandbox_starts_a_process_and_nothing_opens_a_connection():
    users = {str(path) for path, name in IMPORTS if name.split(".")[0] in ("subprocess", "socket", "http", "requests")}
    assert users == {"formats/starlark.py"}
    assert [
        path.name for path in SOURCES if re.search(r"os\.(fork|_exit|system|exec)|import_module", path.read_text())
    ] == []


def test_only_the_disk_and_the_writer_touch_files():
    touches = r"\bopen\(|os\.(scandir|listdir|stat|readlink)\(|os\.path\.(is(file|dir|link)|l?exists|realpath)\("
    found = {str(path.relative_to(PACKAGE)) for path in SOURCES if re.search(touches, path.read_text())}
    own_data = {"catalog/catalog.py", "programs/claude/permissions/read_only.py", "edit/history.py"}
    assert found - own_data - {"__main__.py", "render/page.py"} == {"system/filesystems.py", "edit/write.py"}


def test_shared_code_names_no_program():
    names = "|".join(program.name for program in programs.ALL)
    shared = [
        path for path in SOURCES if not {"programs", "cli", "model", "secrets"} & set(path.relative_to(PACKAGE).parts)
    ]
    strings = ((path, node) for path in shared for node in ast.walk(ast.parse(path.read_text())))
    assert [
        path.name
        for path, node in strings
        if isinstance(node, ast.Constant) and re.search(names, str(node.value), re.I)
    ] == []


def test_no_folder_has_more_than_16_modules():
    assert max(Counter(path.parent for path in SOURCES).values()) <= 16


@pytest.mark.parametrize("program", programs.ALL, ids=lambda program: program.name)
def test_catalogs_are_sound(program):
    rows = program.catalog.file("config")
    assert set(program.catalog.file("help")) <= set(rows)
    for section in ("config", "requirements", "hooks", "mcp"):
        for pattern, row in program.catalog.file(section).items():
            assert set(row) <= set(Row.__annotations__), pattern
            assert set(row.get("type", ())) <= set(KINDS)
            if "default" in row:
                assert not ShapeCheck(row["default"], program.catalog.spec(pattern, section)).faults, pattern


MISTAKES = {  # a file, some of its text, and a slip in that text
    "cli/writing.py": ("api.Typed(value, from_json)", "api.Typed(value, form_json)"),
    "results/rules_and_files.py": ("tools.decide_call", "tools.decide_cal"),
    "programs/codex/assets/skills.py": ("facts.root_markers", "facts.marker"),
    "checks/validate.py": ("trust_all=True", "trustall=True"),
    "results/reading.py": ("layer.state == LayerState.BROKEN", 'layer.state == "borken"'),
    "programs/codexify/resolving.py": ("spec.row.later", "spec.row.latter"),
    "edit/plan.py": ("new.outline.repeated()", "new.outline.repeats(1)"),
    "checks/common.py": ("Severity.NOTE, Code.LATER_KEY", "Code.LATER_KEY, Severity.NOTE"),
}


def test_mypy_rejects_each_planted_mistake(tmp_path):
    pytest.importorskip("mypy")
    shadows = []
    for number, (name, (right, wrong)) in enumerate(MISTAKES.items()):
        (tmp_path / str(number)).write_text((PACKAGE / name).read_text().replace(right, wrong, 1))
        shadows += ["--shadow-file", f"cfgctl/{name}", tmp_path / str(number)]
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path / "cache", *shadows]
    out = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True).stdout
    assert set(re.findall(r"^cfgctl/(\S+?):\d+: error", out, re.M)) == set(MISTAKES)


class Toy(Program[None]):
    """A whole program. It is its own places and resolver, where real ones have modules."""

    name, title, unseen, restart, layers = "toy", "Toy", "nothing", "Restart it.", (Scope.USER, Scope.PROJECT)
    PROJECT_FOLDER, HOME_VARIABLE = ".toy", ""
    places = resolver = property(lambda self: self)
    kinds = (AssetKind("config", settings_files, None, {r"\.toy/toy\.toml": Scope.PROJECT}),)
    checker = SimpleNamespace(check=lambda stack: [])
    command_judge = quickstart = None
    migrator = SimpleNamespace(**dict.fromkeys(set(vars(Migrator)) - set(vars(Checker)), lambda *_: ()))

    def __init__(self, folder):
        self.catalog = Catalog(folder, Dialect("toml"))

    def personal_folder(self, env):
        return f"{env.home}/.toy"

    def target(self, env, layer):
        return PlacedFile(layer or Scope.USER, f"{env.cwd if layer is Scope.PROJECT else env.home}/.toy/toy.toml")

    def configured(self, env):
        return env.exists(self.target(env, None).path)

    def profiles(self, env):
        return []

    def groups(self, files):
        return [files]

    def resolve(self, env):
        return self.resolve_files(env, [self.target(env, layer) for layer in self.layers])

    def resolve_files(self, env, files):
        stack = Builder(self, env, None)
        stack.layers = [Draft(name, env.document(path, self.catalog.dialect)) for name, path in files]
        for layer in filter(stack.parses, stack.layers):
            layer.report = ShapeCheck(layer.data, stack.spec)
            stack.findings += map(layer.finding, layer.report.faults)
        stack.fill_defaults()
        return stack.freeze()


def test_a_fourth_program_needs_no_change_to_shared_code(world, monkeypatch):
    rows = {
        "": {"type": ["object"]},
        "speed": {"type": ["integer"], "default": 1},
        "wheels": {"type": ["array"], "merge": "append"},
    }
    old = [{"old": "pace", "new": "speed", "state": "dead", "tier": "unsafe", "why": "Renamed."}]
    world.write(
        {"toy/config.json": rows, "toy/legacy.json": old, "home/.toy/toy.toml": 'pace = 3 # brisk\nwheels = ["a"]\n'}
    )
    monkeypatch.setattr(programs, "ALL", [*programs.ALL, Toy(str(world.root / "toy"))])
    assert world.run("get", "speed").out == "1\n"
    assert world.run("set", "wheels", "--add", "b", "--layer", "project").status == 0
    assert world.explain("wheels")["value"] == ["a", "b"]
    assert world.run("set", "speed", "fast").status == 2
    assert [finding["code"] for finding in world.findings()] == ["removed-key"]
    assert world.run("validate", ".").out == "Checked 1 file: no findings.\n"
    world.run("migrate", "--write", "--unsafe")
    assert world.read("home/.toy/toy.toml").startswith("speed = 3 # brisk\n")
    assert world.run("files").out.startswith("Toy")
