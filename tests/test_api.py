"""cfgctl.api, for what the commands' tests cannot show: other users' set-ups, long lives, threads and bad arguments."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from cfgctl import api
from tests.support.places import CODEX

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
def other(world):
    """Options for a home that is not this process's."""
    world.write({CODEX: 'model = "own"\n', "other/.codex/config.toml": 'model = "theirs"\n'})
    variables = {"HOME": world.fill("$ROOT/other"), "CFGCTL_SYSTEM_ROOT": str(world.root), "GH_TOKEN": TOKEN}
    return api.Options(directory=world.fill("$ROOT/repo"), variables=variables)


def test_every_public_name_exists():
    assert all(hasattr(api, name) for name in api.__all__)
    assert not hasattr(api, "plan_nothing")


def test_a_changed_file_is_read_again(world):
    for model in ("a", "b"):
        world.write({CODEX: f'model = "{model}"\n'})
        assert api.get("model").value == model


def test_results_are_frozen_and_nothing_shows_a_secret(world, other, capsys):
    plan = api.plan_set("mcp_servers.a", {"command": "a", "env": {"GH_TOKEN": TOKEN}}, other)
    results = [
        other,
        api.Typed(TOKEN),
        plan,
        plan.preview,
        api.apply(plan),
        api.resolve(other),
        api.validate((), other),
    ]
    assert TOKEN in world.read("other/.codex/config.toml")
    assert TOKEN not in repr(results)
    assert capsys.readouterr() == ("", "")
    with pytest.raises(AttributeError):
        results[-1].files = 0


def test_a_write_and_its_history_stay_in_the_given_home(world, other):
    api.apply(api.plan_unset("model", other))
    assert (world.read(CODEX), world.read("other/.codex/config.toml")) == ('model = "own"\n', "")
    assert not (world.root / "home/.local").exists()
    assert api.undo(other).undid == "unset model"


def test_a_plan_is_not_written_under_other_options(world, other):
    with pytest.raises(api.Refused, match="other options"):
        api.plan_and_apply(lambda _: api.plan_unset("model", other), api.Options())
    assert api.get("model", other).value == "theirs"


def test_a_stale_plan_is_refused(world, other):
    plan = api.plan_set("model", "new")
    world.write({CODEX: 'model = "edited"\n'})
    with pytest.raises(api.Refused, match="changed by something else"):
        api.apply(plan)
    assert api.get("model").value == "edited"


def test_writes_from_threads_all_land(other):
    def add(name):
        return api.plan_and_apply(partial(api.plan_set, "notify", name, action="add"), other)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, "abcdefgh"))
    assert sorted(api.get("notify", other).value) == list("abcdefgh")


def test_a_layer_can_be_named_by_its_word(world):
    world.write({"repo/.codex/config.toml": 'model = "shared"\n'})
    assert api.get("model", layer="project").value == "shared"
    [set_up] = api.plan_init(api.Answers(layer="project"), names=["claude"]).preview.programs
    assert [change.file for change in set_up.files] == [world.fill("$ROOT/repo/.claude/settings.json")]


def test_a_tuple_is_a_list(other):
    assert api.plan_set("notify", ("a", "b"), other).preview.value == ["a", "b"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.get("model", api.Options(args="--model=x")),
        lambda: api.get("model", layer="projcet"),
        lambda: api.validate(".codex"),
        lambda: api.validate(ignore="unknown-key"),
        lambda: api.plan_migration("."),
        lambda: api.plan_set("log_dir", Path("/tmp")),
        lambda: api.plan_set("model", api.Options()),
        lambda: api.plan_init(api.Answers(), names=["bogus"]),
        lambda: api.plan_init(api.Answers(), names="codexify"),
        lambda: api.Answers(port=99999),
        lambda: api.Answers(preset="bogus"),
    ],
)
def test_a_bad_argument_is_refused(other, call):
    with pytest.raises(api.Refused):
        call()
