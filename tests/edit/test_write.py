"""The one write path."""

import os
import resource
import shutil
import stat
import struct
import subprocess
import sys

import pytest
import tomli

from cfgctl.edit import write
from tests.edit.files import BEFORE, HISTORY
from tests.support.places import CODEX

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the history's place and the limits used are Linux's")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_links_mode_and_owner_are_kept(world):
    real = world.write({"dotfiles/config.toml": BEFORE, "home/.codex/x": ""}).root / "dotfiles/config.toml"
    (world.root / CODEX).symlink_to(real)
    real.chmod(0o640)
    owner = 1234 if os.geteuid() == 0 else os.geteuid()
    os.chown(real, owner, -1)
    world.run("set", "model", "b")
    assert (world.root / CODEX).is_symlink()
    assert (real.read_text(), mode(real), real.stat().st_uid) == ('# mine\nmodel = "b"\n', 0o640, owner)


def test_new_personal_files_and_the_history_are_private(world):
    world.run("set", "model", "b")
    world.run("set", "model", "b", "--layer", "project")
    assert (mode(world.root / CODEX), mode(world.root / HISTORY)) == (0o600, 0o700)
    assert {mode(path) for path in (world.root / HISTORY).iterdir()} == {0o600}
    assert mode(world.root / "repo/.codex/config.toml") & 0o044


def test_a_read_only_file_is_refused(world):
    (world.write({CODEX: BEFORE}).root / CODEX).chmod(0o444)
    done = world.run("set", "model", "b")
    assert (done.status, "read-only" in done.err, world.read(CODEX)) == (2, True, BEFORE)


def test_32_calls_at_once_all_land(world):
    commands = [world.command("set", f"shell_environment_policy.set.V{number}", "x") for number in range(32)]
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in running] == [0] * 32
    assert len(tomli.loads(world.read(CODEX))["shell_environment_policy"]["set"]) == 32


def test_an_outside_change_is_noticed(world, monkeypatch):
    world.write({CODEX: BEFORE})
    monkeypatch.setattr(write.os, "fsync", lambda _: world.write({CODEX: "# theirs\n"}))
    done = world.run("set", "model", "b")
    assert (done.status, world.read(CODEX), os.listdir(world.root / "home/.codex")) == (
        2,
        "# theirs\n",
        ["config.toml"],
    )
    assert world.run("undo").status == 1


@pytest.mark.parametrize("room", [0, 10, 100])
def test_a_full_disk_leaves_the_old_file(world, room):
    world.write({CODEX: BEFORE})
    done = world.spawn("set", "model", "b", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert (done.returncode, "cannot write" in done.stderr) == (2, True)
    assert (world.read(CODEX), os.listdir(world.root / "home/.codex")) == (BEFORE, ["config.toml"])


KILLER = """
import os, sys
from cfgctl.__main__ import main
left = int(sys.argv.pop(1))
def hook(event, args):
    global left
    if event in ("os.rename", "os.chmod", "os.mkdir") or (event == "open" and ".cfgctl-" in str(args[0])):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
main()
"""


def test_a_kill_at_any_step_leaves_whole_files_that_undo_restores(world):
    before = '[profiles.a]\nmodel = "m"\n'
    profile = world.write({CODEX: before}).root / "home/.codex/a.config.toml"
    for steps in range(100):
        done = subprocess.run(
            [sys.executable, "-B", "-c", KILLER, str(steps), "migrate", "--write"], capture_output=True
        )
        assert (world.read(CODEX), profile.exists() and profile.read_text()) in (
            (before, False),
            (before, 'model = "m"\n'),
            ("", 'model = "m"\n'),
        )
        world.run("undo")
        assert (world.read(CODEX), profile.exists()) == (before, False)
        if not done.returncode:
            break
    assert 5 < steps < 99
    assert os.listdir(world.root / "home/.codex") == ["config.toml"]


def test_only_a_regular_file_is_replaced(world):
    os.mkfifo(world.root / "pipe")
    done = world.link(CODEX, "$ROOT/pipe").run("set", "model", "b", "--program", "codex")
    assert (done.status, "$ROOT/pipe" in done.err, (world.root / "pipe").is_fifo()) == (2, True, True)


@pytest.mark.parametrize(("link", "target"), [(".claude/settings.json", "out/settings.json"), (".claude", "out")])
@pytest.mark.parametrize(
    "argv",
    [
        ["set", "model", "b", "--layer", "project"],
        ["set", "model", "b", "--file", ".claude/settings.json"],
        ["init", "--yes", "--layer", "project"],
        ["migrate", "--write"],
        ["migrate", ".", "--write"],
    ],
)
def test_a_link_out_of_the_repository_is_refused_and_named(world, link, target, argv):
    world.write({"out/settings.json": '{"voiceEnabled": true}'}).link(f"repo/{link}", f"$ROOT/{target}")
    done = world.run(*argv, "--program", "claude")
    assert ("$ROOT/out" in done.out + done.err, world.read("out/settings.json")) == (True, '{"voiceEnabled": true}')


def test_the_acl_is_kept(world):
    rows = [(1, 6, -1), (2, 6, 1234), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *row) for row in rows)
    path = world.write({CODEX: BEFORE}).root / CODEX
    try:
        os.setxattr(path, "system.posix_acl_access", acl)
    except OSError:
        pytest.skip("this file system has no ACLs")
    assert world.run("set", "model", "b").status == 0
    assert os.getxattr(path, "system.posix_acl_access") == acl


def test_after_a_kill_at_any_step_the_next_run_finishes_the_job(world):
    for steps in range(100):
        shutil.rmtree(world.root / "home")
        world.write({CODEX: '[profiles.a]\napproval_policy = "on-failure"\n', "home/.codex/prompts/p.md": "hi"})
        argv = ["migrate", "--write", "--unsafe"]
        killed = subprocess.run([sys.executable, "-B", "-c", KILLER, str(steps), *argv], capture_output=True)
        world.run(*argv)
        assert (world.read(CODEX), world.read("home/.agents/skills/p/SKILL.md")[-2:]) == ("", "hi"), steps
        if not killed.returncode:
            break
    assert 5 < steps < 99


def test_a_write_whose_report_cannot_be_printed_still_succeeds(world):
    with open("/dev/full", "w") as full:
        assert subprocess.run(world.command("set", "model", "b"), stdout=full, stderr=full).returncode == 0
    assert world.read(CODEX) == 'model = "b"\n'


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_root_makes_in_a_users_home_is_the_users(world):
    os.chown(world.root / "home", 1234, 1234)
    world.run("set", "model", "a")
    assert {path.stat().st_uid for path in (world.root / "home").rglob("*")} == {1234}
