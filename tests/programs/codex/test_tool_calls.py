"""Codex's decisions about MCP tools."""

import pytest

from tests.support.places import CODEX


@pytest.mark.parametrize(
    ("top", "server", "decision"),
    [
        ("", 'disabled_tools = ["t"]\ntools.t.approval_mode = "approve"', "forbidden"),
        ("", "enabled_tools = []", "forbidden"),
        ("", "enabled = false", "forbidden"),
        ("", 'default_tools_approval_mode = "prompt"\ntools.t.approval_mode = "approve"', "allow"),
        ("", 'default_tools_approval_mode = "prompt"', "prompt"),
        ("", 'default_tools_approval_mode = "writes"', None),
        ('approval_policy = "never"', 'tools.t.approval_mode = "prompt"', "forbidden"),
        ('approval_policy = "never"\nsandbox_mode = "danger-full-access"', 'tools.t.approval_mode = "prompt"', "allow"),
    ],
)
def test_an_mcp_tool_of_codex(world, top, server, decision):
    world.write({CODEX: f'{top}\n[mcp_servers.my-s]\ncommand = "c"\n{server}\n'})
    assert world.explain("--call", "mcp__my_s__t")["decision"] == decision
