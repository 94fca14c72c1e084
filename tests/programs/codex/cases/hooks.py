"""Which hooks load, and which of them run. The live tests put the same tables to Codex."""

from tests.programs.codex.cases.common import FLAGS, WORKTREE, Case
from tests.support.places import CODEX, MANAGED, PROJECT, REQUIREMENTS, SYSTEM, TRUSTED

HOOKS = "home/.codex/hooks.json"
COMMAND, TOOL = {"type": "command", "command": "true"}, {"type": "mcp_tool", "server": "s", "tool": "t"}


def hook(handler, event="Stop", **group):
    return {"hooks": {event: [{**group, "hooks": [handler]}]}}


def saying(word):
    return hook(COMMAND | {"command": f"echo {word}"})


def inline(word):
    return f'[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "echo {word}"\n'


def trust(file, digest="f9b7a328de9c5845f5eed806f12f8f5adeba50ba82617690fd3f8ededeb12f90", event="stop"):
    """By default, for the hook that says "a"."""
    return f'[hooks.state."{file}:{event}:0:0"]\ntrusted_hash = "sha256:{digest}"\n'


GOOD_MATCHERS = [
    "", "*", None, "a|b", ".*", "\\(?=a", "\\\\1", "\\p{L}", "\\pL", "a{1, 2}", "}", "]", "[]a]", "[[:alpha:]]",
    "[a&&b]", "[a[b]]", "a**", "a++", "a*?+", "^*", "(?i)a", "a(?i)b", "(?<n>a)", "\\z", "\\A", "\\/", "\\-", "\\<a\\>",
    "\\x{41}", "\\x41", "\\u0041", "(?U)a", "(?x) a", "Bash(git *)", "Bash(git:*)", "mcp__*", " ", "\\b{start}a",
    "(?-i)a",
]  # fmt: skip
BAD_MATCHERS = [
    1, "*.py", "(?=a)", "(?<!a)b", "(a)\\1", "a{", "a{1", "{", "a{,2}", "a{2,1}", "[", "[a[b]", "[z-a]", "[\\w-a]",
    "(?P<n>a)(?P=n)", "(?#c)", "(?>a)", "\\Z", "\\e", "\\0", "\\h", "(?a)a", "**", "|*", "(*)", "a\\", "\\é", "[\\b]",
    "+",
]  # fmt: skip
HASHES = [
    (
        "PreToolUse",
        TOOL | {"additionalContextLimit": 0},
        "1173d10b75d69f308e253ed20fb189e32d6b0b211bb40b246d45fe7714643cb1",
    ),
    ("PreToolUse", COMMAND, "a7de97b60e1412f8e936f33ad7e97c04dfe69190d43e61d14c46265643383835"),
    ("PreToolUse", COMMAND | {"timeout": 0}, "72e6f61de8c1e9953f3643fd87a22fa8b676d25021436a08ff9e06f8a9e627a3"),
    ("PreToolUse", COMMAND | {"timeout": None}, "a7de97b60e1412f8e936f33ad7e97c04dfe69190d43e61d14c46265643383835"),
    (
        "PreToolUse",
        COMMAND | {"statusMessage": "\xe9\n\x7f"},
        "75baa80e21087fcf14a52e56d709f28b20c1123595739ef28f6765c23031f0c9",
    ),
    (
        "PreToolUse",
        COMMAND | {"commandWindows": "x"},
        "a7de97b60e1412f8e936f33ad7e97c04dfe69190d43e61d14c46265643383835",
    ),
    (
        "PreToolUse",
        COMMAND | {"additionalContextLimit": 2500},
        "a7de97b60e1412f8e936f33ad7e97c04dfe69190d43e61d14c46265643383835",
    ),
    (
        "PreToolUse",
        COMMAND | {"onFailure": "continue"},
        "1066b836e5df9081b603f2225692a9bb4e7d00b51331dfadcc3b0111374c391a",
    ),
    ("Interrupt", COMMAND | {"onFailure": "block"}, "4ec1d34e3f63c8fedabcc99bc36e05be174606c55b817cdf6f878ccf7fd9d9bb"),
    ("SessionEnd", COMMAND | {"async": True}, "d4fc5d4429a0f4d581df860df4c66fc713fc8b34fb0b8805326c7d690771093e"),
    ("PreToolUse", TOOL, "512cf58fb1a288c356a4eac3a7960c4fa4beef61cd5c4259b54760eaf8665f18"),
    ("PreToolUse", TOOL | {"async": True}, "512cf58fb1a288c356a4eac3a7960c4fa4beef61cd5c4259b54760eaf8665f18"),
    (
        "PreToolUse",
        TOOL | {"input": {"b": 1, "a": {"d": [1.5, True], "c": "${x}"}}},
        "0ae31d9da33681acb4c232fdbb3918aa6f73dd06e9794e8be69bc39ba173b89f",
    ),
    (
        "SessionStart",
        TOOL | {"additionalContextLimit": 5},
        "8938d77a4165250b7801b8de5266b08c7221f8a2cf43e5587df4f28ef3d03eab",
    ),
    ("Stop", TOOL | {"additionalContextLimit": 5}, "a32fadf67dd9ba6b779757c3db73589e436c56976457f459c05f7e453a1f589f"),
]

# (file, how many hooks it gives, whether Codex warns of a fault)
HOOK_FILES = [
    *((hook(COMMAND | {name: None}), 1, False) for name in ("statusMessage", "onFailure", "additionalContextLimit")),
    *((hook(COMMAND | {"timeout": timeout}), 0, True) for timeout in (1.0, -1, "5", 2**64)),
    *((hook(COMMAND | {"type": kind}), 0, True) for kind in ("http", "prompt", "agent", [])),
    *((hook(COMMAND | {"command": command}), 0, True) for command in (" ", None, "\ud800")),
    *((hook(TOOL | more), 0, True) for more in ({"server": " "}, {"input": {"a": [None]}}, {"input": None})),
    *((hook(COMMAND | {"onFailure": "block"}, event), 0, True) for event in ("PreModelRequest", "SessionEnd")),
    *((text, 0, True) for text in ("", "null", "\ufeff{}", "{} // a", '{"hooks": {"Stop": [], "Stop": []}}')),
    *(({"hooks": events}, 0, False) for events in ({}, [], {"Stop": [COMMAND]}, {"Stop": [[]]}, {"state": 1})),
    *(({"hooks": events}, 0, True) for events in (None, [{"event": "Stop"}], {"Stop": {}}, {"Stop": [None]})),
    *((hook(COMMAND, "PreToolUse", matcher=matcher), 1, False) for matcher in GOOD_MATCHERS),
    *((hook(COMMAND, "PreToolUse", matcher=matcher), 0, True) for matcher in BAD_MATCHERS),
    (hook(COMMAND | {"async": None}), 0, True),
    (hook(COMMAND | {"async": True, "onFailure": "block"}), 0, True),
    (hook(COMMAND | {"commandWindows": "a", "command_windows": "a"}), 0, True),
    (hook(COMMAND | {"timeout_sec": 1, "server": 1}, matcher="("), 1, False),
    (hook(TOOL, "SessionEnd"), 0, True),
    (hook(COMMAND, "Notification"), 0, False),
    (hook(COMMAND) | {"description": None}, 1, False),
    (hook(COMMAND) | {"$schema": "a"}, 0, True),
    ({"hooks": {"Stop": [{"hooks": [{"type": "prompt"}, COMMAND]}]}}, 1, True),
    ('{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a", "tool": 1, "tool": 2}]}]}}', 1, False),
]

_FLAG_HOOK = ("-c", 'hooks.Stop=[{hooks=[{type="command", command="echo a"}]}]')
_HOOKS_EVERYWHERE = {
    REQUIREMENTS: inline("required"),
    "etc/codex/hooks.json": saying("system"),
    MANAGED: inline("managed"),
    HOOKS: saying("user"),
    CODEX: TRUSTED + inline("inline"),
    "repo/.codex/hooks.json": saying("project"),
}
HOOK_LAYOUTS = {
    "every source": Case(
        _HOOKS_EVERYWHERE,
        [
            (f"echo {word}", word in ("required", "system", "managed"))
            for word in ("required", "system", "user", "inline", "project", "a", "managed")
        ],
        flags=_FLAG_HOOK,
    ),
    "managed only": Case(
        _HOOKS_EVERYWHERE | {REQUIREMENTS: "allow_managed_hooks_only = true"},
        [("echo system", True), ("echo managed", True)],
    ),
    "off by the old name": Case(_HOOKS_EVERYWHERE, [], flags=("-c", "features.codex_hooks=false")),
    "a trusted flag": Case({CODEX: trust(FLAGS)}, [("echo a", True)], flags=_FLAG_HOOK),
    "trusted inline": Case({CODEX: inline("a") + trust(f" $ROOT/{CODEX}")}, [("echo a", True)]),
    "changed": Case({HOOKS: saying("b"), CODEX: trust(f"$ROOT/{HOOKS}")}, [("echo b", False)]),
    "off": Case({HOOKS: saying("a"), CODEX: trust(f"$ROOT/{HOOKS}") + "enabled = false"}, [("echo a", False)]),
    "only the user trusts": Case({HOOKS: saying("a"), SYSTEM: trust(f"$ROOT/{HOOKS}")}, [("echo a", False)]),
    "managed_dir is not read": Case(
        {REQUIREMENTS: '[hooks]\nmanaged_dir = "$ROOT/m"\n' + inline("a"), "m/hooks.json": saying("b")},
        [("echo a", True)],
    ),
    "a worktree": Case(
        WORKTREE
        | {CODEX: TRUSTED + trust(f"$ROOT/{PROJECT}"), PROJECT: inline("a"), "tree/.codex/hooks.json": saying("b")},
        [("echo a", True)],
        "tree",
    ),
    "a fault that the merge hides": Case(
        {SYSTEM: inline("a") + 'timeout = "1"', CODEX: inline("b")}, [("echo b", False)]
    ),
    "the order of events": Case(
        {HOOKS: {"hooks": hook(COMMAND, "Interrupt")["hooks"] | saying("a")["hooks"]}},
        [("echo a", False), ("true", False)],
    ),
}
