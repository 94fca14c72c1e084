"""Secrets that stand where others can read them."""

import subprocess

import pytest

from tests.checks.codes import codes_of
from tests.support.places import CLAUDE


def test_a_private_file_may_hold_a_secret(world):
    world.write({CLAUDE: {"env": {"A_TOKEN": "abc"}}})
    (world.root / CLAUDE).chmod(0o600)
    assert world.findings() == []


@pytest.mark.parametrize("version", ["2", "4"])
def test_a_secret_that_git_tracks_through_a_link_is_reported_as_that(world, version):
    world.write({"dots/claude/a.json": "", "dots/claude/b.json": {"env": {"A_TOKEN": "hunter2"}}})
    world.link(CLAUDE, "$ROOT/dots/claude/b.json").root.joinpath("dots/claude/b.json").chmod(0o600)
    for argv in (["init"], ["add", "claude/a.json"], ["update-index", "--index-version", version]):
        subprocess.run(["git", *argv], cwd=world.root / "dots", check=True, capture_output=True)
    assert world.findings() == []
    subprocess.run(["git", "add", "."], cwd=world.root / "dots", check=True)
    assert ["git tracks" in found["message"] for found in world.findings()] == [True]


TOKEN = "ghp" + "_Zq8Lm3Xk9Rt2Vb7Nc4Wd1Ys6Hf5Jg0PaQeUi"


@pytest.mark.parametrize("argv", [[], ["."]])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".codex/rules/a.rules", f'prefix_rule(["curl", "{TOKEN}"])'),
        ("AGENTS.md", f"Use {TOKEN}."),
        (".claude/settings.json", f'{{"env": {{"A": "{TOKEN}"}},}}'),
        (".claude/settings.json", f'{{"env": {{"A": "{TOKEN}"}}, "env": {{}}}}'),
        (".codex/settings.json", f'{{"a": "{TOKEN}"}}'),
    ],
)
def test_a_token_in_any_shared_file_is_reported(world, file, text, argv):
    assert "exposed-secret" in codes_of(world.write({f"repo/{file}": text}), *argv)
