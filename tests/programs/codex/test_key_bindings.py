"""How Codex spells the keys of a key map."""

import pytest

from cfgctl.programs.codex.settings import key_bindings


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [("Shift-Control-Return", "ctrl-shift-enter"), ("alt-pgup", "alt-page-up"), (" leader  x", "leader x"), ("é", "é")],
)
def test_key_binding_is_spelled_as_codex_does(typed, spelled):
    assert key_bindings.canonical(typed) == spelled


@pytest.mark.parametrize("typed", ["", "-", "ctrl+x", "meta-x", "ctrl-control-x", "insert", "f25", "leader", "a b c"])
def test_key_binding_is_refused(typed):
    assert key_bindings.canonical(typed) is None
