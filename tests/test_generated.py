"""What ships beside the code agrees with it: man pages, completions, the pre-commit hook and the picture."""

import ast
import inspect
import itertools
import os
import re
import shutil
import subprocess
import tomllib
from xml.etree import ElementTree

import pytest
import yaml

from cfgctl import programs
from cfgctl.cli.table import COMMANDS
from cfgctl.core.env import Env
from scripts import generate, picture
from tests.conftest import REPOSITORY


@pytest.mark.parametrize("folder", ["man", "completions"])
def test_generated_folder_is_fresh(folder):
    committed = {path.name: path.read_text(encoding="utf-8") for path in (REPOSITORY / folder).iterdir()}
    assert committed == generate.folders()[folder], "run python -m scripts.generate"


@pytest.mark.parametrize(("shell", "name"), generate.COMPLETION_FILES.items())
def test_completion_prints_the_shipped_script(world, shell, name):
    shipped = (REPOSITORY / "completions" / name).read_text()
    assert world.run("completion", shell) == (0, shipped, "")
    assert world.run("completion", shell, "--json").json["script"] == shipped


def test_wheel_is_told_to_install_every_generated_file():
    settings = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    shared = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["shared-data"]
    assert set(shared) == {"man", *(f"completions/{name}" for name in generate.COMPLETION_FILES.values())}


@pytest.mark.skipif(not (shutil.which("man") and shutil.which("groff")), reason="man is not installed")
@pytest.mark.parametrize("name", [None, *COMMANDS])
def test_man_shows_every_option_and_example_without_a_warning(world, name):
    page = REPOSITORY / "man" / (f"cfgctl-{name}.1" if name else "cfgctl.1")
    shown = subprocess.run(["man", "--warnings", "-l", page], capture_output=True, text=True)
    if "unrecognized option" in shown.stderr or "illegal option" in shown.stderr:
        pytest.skip("this man is not man-db")
    command = COMMANDS.get(name)
    wanted = [*command.examples, *(flag for each in command.options for flag in each.flags)] if command else COMMANDS
    assert (shown.returncode, shown.stderr) == (0, "")
    assert [text for text in [*wanted, "EXIT STATUS", "CFGCTL_PROGRAM"] if text not in shown.stdout] == []


def names_in_places():
    """Every word that could be a file's or a folder's name in a program's places, so that new ones are tried too."""
    trees = [ast.parse(inspect.getsource(program.part("places"))) for program in programs.every()]
    constants = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    return sorted(word for word in constants if isinstance(word, str) and re.fullmatch(r"[\w.-]*\w", word))


def candidate_paths():
    words = names_in_places()
    files = {form for word in words if "." in word for form in (word, word.upper(), "x" + word, word + ".bak")}
    owners = [".codex", ".Codex", "codex", "x.codex", "etc/codex", "OpenAI/Codex", ".claude", ".CLAUDE", ".agents"]
    below = ["", "skills", "skills/a", "skills/a/b", "rules", "rules/a", "agents", "agents/a", "a/rules"]
    folders = {*words, "", *map(os.path.join, *zip(*itertools.product(owners, below), strict=True))}
    return [os.path.join(*parts) for parts in itertools.product(["", "a/b"], folders, files)]


def test_hook_takes_just_the_files_that_the_programs_classify():
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    env, pattern = Env("/", {"HOME": "/home/nobody"}), re.compile(hook["files"])
    classifiers = [program.part("places").classify for program in programs.every()]
    paths = candidate_paths()
    classified = {path for path in paths if any(classify(env, f"/repo/{path}") for classify in classifiers)}
    assert hook["id"] == "cfgctl-validate"
    assert {".codex/config.toml", "a/b/.claude/settings.json"} < classified < set(paths)
    assert set(filter(pattern.search, paths)) == classified


def test_picture_is_self_contained_and_shows_each_layer():
    for svg in (picture.picture(), (REPOSITORY / "docs/explain.svg").read_text(encoding="utf-8")):
        text = "".join(ElementTree.fromstring(svg).itertext())
        assert re.findall(r"\w+://[^\"]*|url\([^#]|@import", svg) == ["http://www.w3.org/2000/svg"]
        assert "/tmp" not in text
        assert [word for word in ("on-request", "never", "trusted", "/etc/") if word not in text] == []
