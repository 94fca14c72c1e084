"""What the tables of Codex's other files share, and cfgctl's answers in the form of those tables."""

from typing import NamedTuple

from tests.support.world import Scenario

FLAGS = "/<session-flags>/config.toml"
WORKTREE = {
    "repo/.git/worktrees/tree/gitdir": "$ROOT/tree/.git\n",
    "repo/.git/worktrees/tree/commondir": "../..\n",
    "repo/.git/worktrees/tree/HEAD": "ref: refs/heads/tree\n",
    "tree/.git": "gitdir: $ROOT/repo/.git/worktrees/tree\n",
}


class Case(NamedTuple):
    files: dict
    expected: object
    cwd: str = "repo"
    flags: tuple = ()

    @property
    def scenario(self):
        return Scenario(self.files, list(self.flags), self.cwd)


def listed(world, kind, *argv):
    """The rows of `cfgctl files`, by path below the root."""
    rows = world.run("files", kind, "--program", "codex", "--json", "--show-secrets", *argv).json["files"]
    return [row | {"file": row["file"].removeprefix("$ROOT/")} for row in rows]


def decision(world, command, *argv):
    return world.explain("--program", "codex", f"--command={command}", *argv)["decision"]


def loaded(world, kind, *argv):
    """What takes effect, in the form in which Codex can be asked for it."""
    rows = [row for row in listed(world, kind, *argv) if row["loaded"]]
    parts = [(row["file"], part) for row in rows for part in row["parts"]]
    if kind == "instructions":
        return [row["file"] for row in rows]
    if kind == "skills":
        return {row["file"]: row["name"] for row in rows if row["layer"] != "default"}
    if kind == "hooks":
        return [(part["name"].partition(": ")[2], part["active"]) for _, part in parts]
    return {part["name"]: file for file, part in parts if part["state"] == "offered"}


def short(value):
    return ascii(value)[:50]


def complaints(world, *paths):
    return [(found["severity"], found["code"], found["line"]) for found in world.findings("--program", "codex", *paths)]
