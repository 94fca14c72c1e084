"""Which companion files load, by cfgctl and by the real Claude Code. CFGCTL_LIVE_STACKS sets the number of trees."""

import os

import pytest

from cfgctl.programs.claude import PROGRAM
from cfgctl.programs.claude.assets.instructions import STAND_IN
from cfgctl.resolve.assets import listed
from scripts.real import claude
from scripts.real.sandbox import Sandbox
from tests.live.claude import trees
from tests.support.world import World

COUNT, FIRST = int(os.environ.get("CFGCTL_LIVE_STACKS", "300")) // 5, int(os.environ.get("CFGCTL_LIVE_SEED", "0"))
BUILT_IN_STYLES = {"default", "Proactive", "Concise", "Explanatory", "Learning"}


def both_views(root, scenario):
    world = World(root).lay_out(scenario)
    sandbox = Sandbox(root=world.root, cwd=world.cwd, args=world.args)
    answers = claude.ask(sandbox, "initialize", "get_context_usage")
    usage = answers["get_context_usage"]

    def files(rows):
        return [world.unfill(str(sandbox.outside(row["path"]))) for row in rows if "path" in row]

    real = {
        "instructions": files(usage["memoryFiles"]),
        "agents": set(files(usage["agents"])),
        "skills and commands": set(files(usage["skills"]["skillFrontmatter"])),
        "styles": set(answers["initialize"]["available_output_styles"]) - BUILT_IN_STYLES,
    }
    loaded = [asset for asset in listed(world.resolve(PROGRAM)) if asset.loaded]

    if any(asset.name == STAND_IN for asset in loaded):  # this request does not list AGENTS.md where that stands in
        loaded, real["instructions"] = [asset for asset in loaded if asset.kind != "instructions"], []

    def under(*folders):
        return [asset for asset in loaded if any(f"/{folder}/" in asset.file for folder in folders)]

    return real, {
        "instructions": [world.unfill(asset.file) for asset in loaded if asset.kind == "instructions"],
        "agents": {world.unfill(asset.file) for asset in under("agents")},
        # The model is not told of a plugin's skill that has lost its description.
        "skills and commands": {
            world.unfill(each.file)
            for each in under("skills", "commands")
            if not (each.broken and each.kind == "plugins")
        },
        "styles": {asset.name for asset in under("output-styles")},
    }


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_the_same_files_load(tmp_path, seed):
    real, ours = both_views(tmp_path, scenario := trees.tree(seed))
    assert ours == real, str(scenario)


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT // 10))
def test_the_same_front_matter_is_read(tmp_path, seed):
    real, ours = both_views(tmp_path, scenario := trees.headers(seed))
    differing = real["agents"] ^ ours["agents"]
    assert [(name in real["agents"], scenario.files[name.removeprefix("$ROOT/")]) for name in differing] == []
