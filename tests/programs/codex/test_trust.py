"""Which projects Codex trusts."""

import pytest

from tests.support.places import CODEX


@pytest.mark.parametrize(("real", "linked", "loads"), [(None, "trusted", True), ("untrusted", "trusted", False)])
def test_trust_under_the_link_that_codex_is_given(world, real, linked, loads):
    entries = [
        f'projects."$ROOT/{name}".trust_level = "{level}"\n'
        for name, level in (("repo", real), ("link", linked))
        if level
    ]
    world.write({CODEX: "".join(entries), "repo/.codex/config.toml": 'model = "m"'}).link("link", "repo")
    assert (world.explain("model", "--args", "-C $ROOT/link")["value"] == "m") is loads
