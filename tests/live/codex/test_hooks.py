"""The real Codex on the tables of hooks, and against cfgctl on generated hooks."""

from cfgctl.programs.codex.assets.hooks import events
from tests.live.codex.session import Codex, glued
from tests.programs.codex.cases.common import listed
from tests.programs.codex.cases.hooks import COMMAND, HASHES, HOOK_FILES, HOOKS, TOOL, hook
from tests.support.places import CODEX


def hook_verdict(codex):
    listing = codex.listing("hooks")
    adjusted = ("clamping", "ignoring additionalContextLimit", "running async")
    return listing["hooks"], any(not warning.startswith(adjusted) for warning in listing["warnings"])


def test_hook_files(world):
    with Codex(world) as codex:
        for content, count, is_broken in HOOK_FILES:
            world.write({HOOKS: content})
            hooks, has_fault = hook_verdict(codex)
            assert (len(hooks), has_fault) == (count, is_broken), content
        for event, handler, digest in HASHES:
            world.write({HOOKS: hook(handler, event)})
            assert hook_verdict(codex)[0][0]["currentHash"] == f"sha256:{digest}"


def test_generated_matchers(world, chance):
    pieces = [
        *"aaz1.*+?|()[]^$-\\{},& ",
        "(?",
        "(?:",
        "(?i)",
        "(?<n>",
        "{2}",
        "{1,",
        "\\d",
        "\\b",
        "[:alpha:]",
        "\\x41",
    ]
    matchers = [glued(chance, pieces, 6) for _ in range(3000)]
    groups = [{"matcher": matcher, "hooks": [COMMAND | {"command": matcher + "."}]} for matcher in matchers]
    world.write({HOOKS: {"hooks": {"PreToolUse": groups}}})
    with Codex(world) as codex:
        theirs = {hook["matcher"] for hook in codex.listing("hooks")["hooks"]}
    ours = {part["name"][len("PreToolUse(") :].partition("): ")[0] for part in listed(world, "hooks")[0]["parts"]}
    assert {matcher: matcher in theirs for matcher in ours ^ theirs if "): " not in matcher} == {}


def test_generated_hooks_run_once_trusted(world, chance):
    choices = {
        "timeout": [0, 2, 9, None],
        "async": [True, False],
        "statusMessage": ["", "é\t", None],
        "additionalContextLimit": [0, 5, 2500, 20_000, None],
        "onFailure": ["block", "continue", None],
        "commandWindows": ["a"],
        "input": [{}, {"b": -1, "a": ["é", 0.5, {"c": True}]}],
    }

    def group():
        more = {name: chance.choice(choices[name]) for name in chance.sample(list(choices), chance.randint(0, 4))}
        return {"matcher": chance.choice([None, "", "*", "a|b", "("]), "hooks": [chance.choice([COMMAND, TOOL]) | more]}

    world.write({HOOKS: {"hooks": {event: [group() for _ in range(40)] for event in events()}}})
    with Codex(world) as codex:
        hooks = codex.listing("hooks")["hooks"]
    world.write(
        {CODEX: "".join(f'hooks.state."{one["key"]}".trusted_hash = "{one["currentHash"]}"\n' for one in hooks)}
    )
    assert [part["state"] for part in listed(world, "hooks")[0]["parts"]] == ["runs"] * len(hooks)
