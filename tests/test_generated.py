"""What ships beside the code agrees with it: man pages, completions, the pre-commit hook and the picture."""

import re
import shutil
import subprocess
import tomllib
from xml.etree import ElementTree

import pytest
import yaml

from scripts import generate, picture
from scripts.manual import COMMANDS, examples, options
from tests.support.places import REPOSITORY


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
    wanted = [*examples(command), *(flag for each in options(command) for flag in each.opts)] if command else COMMANDS
    assert (shown.returncode, shown.stderr) == (0, "")
    assert [text for text in [*wanted, "EXIT STATUS", "CFGCTL_PROGRAM"] if text not in shown.stdout] == []


def test_the_hook_takes_the_files_that_validate_can_place():
    (hook,) = yaml.safe_load(generate.HOOK.read_text())
    taken = [".codex/config.toml", "a/.claude/settings.json", "AGENTS.md", ".agents/skills/a/SKILL.md", ".mcp.json"]
    assert generate.HOOK.read_text() == generate.hook_file(), "run python -m scripts.generate"
    assert list(filter(re.compile(hook["files"]).search, [*taken, "config.toml", "x.codex/config.toml"])) == taken


def test_picture_is_self_contained_and_shows_each_layer():
    for svg in (picture.picture(), (REPOSITORY / "docs/explain.svg").read_text(encoding="utf-8")):
        text = "".join(ElementTree.fromstring(svg).itertext())
        assert re.findall(r"\w+://[^\"]*|url\([^#]|@import", svg) == ["http://www.w3.org/2000/svg"]
        assert "/tmp" not in text
        assert [word for word in ("on-request", "never", "trusted", "/etc/") if word not in text] == []
