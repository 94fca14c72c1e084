"""What Codex obeys, in cases that tests/live/test_codex.py holds against the real program."""

import pytest

from cfgctl import keys
from cfgctl.core.answer import Answer
from cfgctl.model import MISSING
from cfgctl.programs.codex import key_bindings
from tests.codex_cases import FATAL, SAVED, VALUES
from tests.codex_scenario import filled


def resolve(scenario, tmp_path):
    scenario.lay_out(tmp_path.resolve())
    return scenario.resolve(tmp_path.resolve())


@pytest.mark.parametrize("name", FATAL)
def test_codex_does_not_start(name, tmp_path):
    stack = resolve(FATAL[name], tmp_path)
    assert not stack.loads
    assert Answer(stack, ("approval_policy",)).value is MISSING


@pytest.mark.parametrize("name", VALUES | SAVED)
def test_value_and_layer(name, tmp_path):
    scenario, expected = (VALUES | SAVED)[name]
    stack = resolve(scenario, tmp_path)
    assert [finding.message for finding in stack.findings if finding.fatal] == []
    for key, (value, layer) in expected.items():
        answer = Answer(stack, keys.parse(key))
        assert answer.value == (filled(value, tmp_path.resolve()) if isinstance(value, str) else value)
        assert (answer.origin and answer.origin.layer) == layer


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [("Shift-Control-Return", "ctrl-shift-enter"), ("alt-pgup", "alt-page-up"), (" leader  x", "leader x"), ("é", "é")],
)
def test_key_binding_is_spelled_as_codex_does(typed, spelled):
    assert key_bindings.canonical(typed) == spelled


@pytest.mark.parametrize("typed", ["", "-", "ctrl+x", "meta-x", "ctrl-control-x", "insert", "f25", "leader", "a b c"])
def test_key_binding_is_refused(typed):
    assert key_bindings.canonical(typed) is None
