"""The history behind undo."""

import base64
import json
import sys

import pytest

from cfgctl.edit import history
from tests.edit.files import BEFORE, HISTORY
from tests.support.places import CODEX

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the history's place and the limits used are Linux's")


def test_undo_goes_back_write_by_write_and_removes_what_was_made(world):
    world.run("set", "model", "a")
    world.run("set", "model", "b")
    assert '+model = "a"' in world.run("undo", "--dry-run").out
    world.run("undo")
    assert world.read(CODEX) == 'model = "a"\n'
    world.run("undo")
    assert not (world.root / "home/.codex").exists()
    assert world.run("undo").status == 1


def test_undo_refuses_to_overwrite_a_later_edit(world):
    world.run("set", "model", "a")
    assert world.write({CODEX: "# later\n"}).run("undo").status == 2
    assert (world.run("undo", "--forget").status, world.read(CODEX), world.run("undo").status) == (0, "# later\n", 1)


def test_the_history_is_bounded(world, monkeypatch):
    monkeypatch.setattr(history, "MOST_WRITES", 3)
    for number in range(5):
        world.run("set", "model", str(number))
    assert len(list((world.root / HISTORY).glob("*.json"))) == 3


@pytest.mark.parametrize(("version", "status", "left"), [(1, 0, BEFORE), (2, 2, "new")])
def test_a_stored_record_of_format_1_opens_and_a_later_format_is_refused(world, version, status, left):
    file = {"path": f"$ROOT/{CODEX}", "before": base64.b64encode(BEFORE.encode()).decode(), "after": "bmV3"}
    record = {"version": version, "command": "set model", "files": [file], "folders": []}
    world.write({CODEX: "new", f"{HISTORY}/0000000001.json": json.dumps(record)})
    assert (world.run("undo").status, world.read(CODEX)) == (status, left)


def test_undo_keeps_the_record_of_a_file_that_moved(world, monkeypatch):
    world.run("set", "model", "a", "--layer", "project")
    monkeypatch.chdir(world.root)
    (world.root / "repo").rename(world.root / "moved")
    assert world.run("undo")[:2] == (2, "")
    (world.root / "moved").rename(world.root / "repo")
    assert world.run("undo").out.startswith("Undid")


def test_undo_does_not_claim_what_was_done_by_hand(world):
    world.write({CODEX: BEFORE}).run("set", "model", "b")
    assert world.write({CODEX: BEFORE}).run("undo").out.startswith("Nothing is left")


def test_undo_leaves_a_file_that_was_moved_behind_a_link(world):
    world.run("set", "model", "a")
    (world.root / CODEX).rename(world.root / "dot.toml")
    assert (world.link(CODEX, "$ROOT/dot.toml").run("undo").status, (world.root / "dot.toml").exists()) == (2, True)
