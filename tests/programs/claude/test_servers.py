"""Claude Code's MCP servers, in `files` and `validate`."""

import pytest

from tests.programs.claude import cases
from tests.programs.claude.listing import parts
from tests.support.places import CLAUDE

MCP = "repo/.mcp.json"


@pytest.mark.parametrize("name", cases.GOOD_SERVERS | cases.BAD_SERVERS)
def test_an_entry_is_an_error_only_if_it_is_skipped(world, name):
    is_good = name in cases.GOOD_SERVERS
    entry = (cases.GOOD_SERVERS | cases.BAD_SERVERS)[name]
    world.write({MCP: {"mcpServers": {name: entry, "other": {"command": "true"}}}})
    assert parts(world, "mcp") == {("project", name): is_good, ("project", "other"): True}
    assert [finding["code"] for finding in world.findings(".mcp.json")] == ["bad-server"] * (not is_good)


@pytest.mark.parametrize("text", ["{}", "[]", '{"servers": {}}', '{"mcpServers": {},}', '{"mcpServers": null}'])
def test_a_file_without_servers_is_an_error(world, text):
    assert [finding["severity"] for finding in world.write({MCP: text}).findings(".mcp.json")] == ["error"]


@pytest.mark.parametrize(("settings", "active"), cases.SERVER_FILTERS)
def test_which_server_of_a_name_is_used(world, settings, active):
    world.write({CLAUDE: settings, **cases.SERVER_FILES})
    assert {name: layer for (layer, name), is_on in parts(world, "mcp").items() if is_on} == active
