"""The real Codex on the tables that span several kinds of file."""

import json

import pytest

from scripts.real.codex import RefusedError
from tests.live.codex.session import QUICK_START, Codex, SandboxWithModel, roles
from tests.programs.codex.cases.agents import AGENTS, declared, role
from tests.programs.codex.cases.assets import LAYOUT_NAMES, LAYOUTS, NO_SESSION
from tests.programs.codex.cases.common import decision, loaded
from tests.programs.codex.cases.rules import FORBID, RULES
from tests.support.places import CODEX


@pytest.mark.parametrize(("kind", "name"), LAYOUT_NAMES)
def test_what_loads(world, kind, name):
    case = LAYOUTS[kind][name]
    world.lay_out(case.scenario)
    with Codex(world, has_model=kind == "agents") as codex:
        assert getattr(codex, kind)() == case.expected


@pytest.mark.parametrize("name", NO_SESSION)
def test_what_stops_codex(world, name):
    with pytest.raises(RefusedError), Codex(world.write(NO_SESSION[name])) as codex:
        codex.start_thread()


@pytest.mark.parametrize("flags", ["--profile p", "--ignore-user-config", "--ignore-rules"])
def test_flags_that_only_exec_takes(world, flags):
    world.write({CODEX: declared("r"), "home/.codex/p.config.toml": "", RULES + "a.rules": FORBID})
    world.write(role(AGENTS + "a.toml"))
    SandboxWithModel(root=world.root, args=QUICK_START).run("codex", "exec", *flags.split(), '["echo no"]')
    request = json.loads(world.read("tmp/request.json"))
    is_forbidden = "policy forbids" in request["input"][-1]["output"]
    assert loaded(world, "agents", f"--args={flags}") == roles(request)
    assert (decision(world, "echo no", f"--args={flags}") == "forbidden") == is_forbidden
