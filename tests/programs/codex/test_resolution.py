"""What Codex obeys, in cases that tests/live/codex/test_resolution.py holds against the real program."""

import pytest

from cfgctl.model import MISSING, keys
from cfgctl.programs.codex import PROGRAM
from cfgctl.resolve.answer import answer_for
from tests.programs.codex.cases.settings import FATAL, SAVED, VALUES


@pytest.mark.parametrize("name", FATAL)
def test_codex_does_not_start(bare_world, name):
    stack = bare_world.lay_out(FATAL[name]).resolve(PROGRAM)
    assert not stack.loads
    assert answer_for(stack, ("approval_policy",)).value is MISSING


@pytest.mark.parametrize("name", VALUES | SAVED)
def test_value_and_layer(bare_world, name):
    scenario, expected = (VALUES | SAVED)[name]
    stack = bare_world.lay_out(scenario).resolve(PROGRAM)
    assert [finding.message for finding in stack.findings if finding.fatal] == []
    for key, (value, layer) in expected.items():
        answer = answer_for(stack, keys.parse(key))
        assert answer.value == (bare_world.fill(value) if isinstance(value, str) else value)
        assert (answer.origin and answer.origin.layer.value) == layer
