"""get prints a bare value, or fails."""

from tests.support.places import CODEX, CODEXIFY


def test_get_prints_bare_values(world):
    world.write({CODEX: 'notify = ["a", "b"]\n[history]\nmax_bytes = 5\n'})
    assert world.run("get", "notify").out == '["a", "b"]\n'
    assert world.run("get", "allow_login_shell").out == "true\n"
    assert "history.max_bytes = 5\n" in world.run("get").out
    assert world.run("get", "review_model")[:2] == (1, "")


def test_get_fails_rather_than_guess_but_reads_one_layer(world):
    world.write({CODEX: 'model = "m"\nsandbox_mode = "nonsense"\n'})
    done = world.run("get", "model")
    assert (done.status, done.out, "config.toml:2" in done.err) == (1, "", True)
    assert world.run("get", "model", "--layer", "user").out == "m\n"
    assert world.explain("model")["value"] is None


def test_a_missing_work_dir_stops_codexify_but_not_get(world):
    world.write({CODEXIFY: {"port": 4100}})
    assert world.run("get", "port")[:2] == (0, "4100\n")
    assert world.explain("port")["loads"] is False
