"""Seeded trees of instructions, skills, commands, agents, styles and plugins, with the mistakes that people make."""

import random

from tests.support.world import Link, Scenario

PLACES = ("etc/claude-code/.claude", "home/.claude", "repo/.claude", "repo/sub/.claude", "extra/.claude", ".claude")
VALUES = (
    "plain", "Use when: x", "[a] [b]", "{a} b", "*bold* x", "@a", "%a", "`a` b", '"a": b', '"a" b', "'it's'", '"open',
    '"a\\d"', "- a", "ends:", "a #b", "a --- b", "|\n  block\n  more", ">-\n  folded: x", "one\n  two", "one\ntwo",
    "one\n  k: v", '"quoted: fine"', "5", "true", "", "[a, b]", "a\tb", "日本語", "a & b", "!x",
    "x\n\n<example>\nu: v", "yes", "a, b", "? x", "it's", '"a\n  b"', "a:b", "x: y: z", "&a b",
    "{a: b}", "[a]", "'a': b", '["a: b", "*"]', '"a" [b]', "[a, *]", '"a" #b',
)  # fmt: skip
EXTRAS = (
    'tools: [\n"Read"\n]', 'tools: [\n  "Read",\n]', 'tools: [\n  "Read"\n  ]', "tools:\n- Read", "tools:\n  -\tRead",
    "hooks: false", "x: {\n  a: b\n}", 'x: "a\nb"', "x: 'a\n\n  b'", 'x: "\\ud83d\\ude00"', "x: a\u2028b\x9d",
    "tools: *", "tools: Read, Grep", "tools:\n\t- Read", "model: opus", "key:value", "x:\n  k: a: b", "x:\n  - **/*.ts",
    "x: |\n  text", "x2: a: b", "# note", "hooks: none", "hooks: []", "PreToolUse: []",
    "hooks:\n  Stop:\n    - command: x", "PreToolUse:\n  - command: x", "PermissionRequest:\n  - command: x",
    "hooks:\n  PreToolUse:\n    - command: x", "hooks:\n  PermissionRequest:\n    - command: x", "hooks:", "",
    "hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: 'true'",
)  # fmt: skip
PATHS = ("paths: src/**", "paths:\n  - '**/*.ts'", "paths:\n  - **/*.ts", "paths: **/*.ts", "paths: '**'", "globs: a")
MENTIONS = (
    "@{}", "See @{}.", "(@{})", "`@{}`", "**@{}**", "- @{}", "> @{}", "a@{}", "\\@{}", "```\n@{}\n```", "<!-- @{} -->",
    "    @{}", "@./{}#top", "[@{}](x)", "<div>\n@{}\n</div>", "| a |\n|---|\n| @{} |",
)  # fmt: skip


def saved(rng, text):
    text = text.replace("\n", "\r\n") if rng.random() < 0.15 else text
    return rng.choices(["", "\ufeff", "\n"], [18, 1, 1])[0] + text


def agent(rng, name):
    lines = [f"name: {name}", f"description: {rng.choice(VALUES)}", *rng.sample(EXTRAS, rng.randint(0, 2))]
    rng.shuffle(lines)
    return saved(rng, "---\n" + "\n".join(lines) + "\n---\nBody.\n")


def headers(seed):
    """Many agents, since an agent loads only if its front matter is read."""
    rng = random.Random(seed)
    return Scenario({f"repo/.claude/agents/a{n}.md": agent(rng, f"a{n}") for n in range(100)} | {"repo/.git/HEAD": ""})


def _components(rng, folder):
    files = {}
    for name in rng.sample("abcd", rng.randint(0, 3)):
        sound = f"---\nname: {name}\ndescription: Of {folder}.\n---\nBody.\n"
        described = "---\ndescription: d\n---\nBody.\n"
        waiting = f"---\ndescription: d\n{rng.choice(PATHS)}\n---\nBody.\n"
        skill = rng.choice([f"{name}/SKILL.md"] * 4 + [f"{name}/skill.md", f"{name}.md", f"g/{name}/SKILL.md"])
        command = rng.choice([f"{name}.md"] * 3 + [f"g/{name}.md", f"{name}/SKILL.md", f"{name}.txt"])
        offered = {
            f"skills/{skill}": rng.choice([described, described, waiting]),
            f"commands/{command}": described,
            f"agents/{rng.choice(['', 'g/'])}{name}.md": rng.choice([sound, sound, agent(rng, name)]),
            f"output-styles/{name}.md": rng.choice(["Body.\n", sound.replace(name, name.upper(), 1)]),
        }
        files |= {f"{folder}/{path}": offered[path] for path in rng.sample(sorted(offered), rng.randint(1, 3))}
    return files


def _instructions(rng):
    def text(name):
        targets = rng.sample(["i.md", "j.md", "sub/i.md", "../i.md", "AGENTS.md", "k.mdx"], rng.randint(0, 2))
        mentions = [rng.choice(MENTIONS).format(target) for target in targets]
        return saved(rng, "\n\n".join([rng.choice([name, name, name, "<!-- a -->", ""]), *mentions]) + "\n")

    names = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", "i.md", "j.md", "k.mdx"]
    paths = [f"{folder}{name}" for folder in ("", "repo/", "repo/sub/") for name in names]
    paths += ["home/.claude/CLAUDE.md", "home/.claude/i.md", "etc/claude-code/CLAUDE.md"]
    files = {path: text(path) for path in rng.sample(paths, rng.randint(2, 12))}
    for folder in rng.sample(PLACES, 2):
        files[f"{folder}/rules/r.md"] = rng.choice(["", f"---\n{rng.choice(PATHS)}\n---\n"]) + text(folder)
    return files | ({"repo/CLAUDE.md": Link("AGENTS.md")} if rng.random() < 0.1 else {})


def _plugin(rng):
    faults = [{"version": 1}, {"dependencies": {}}, {"hooks": None}, {"mcpServers": {"a": {}}}]
    faults += [{"agents": "./agents"}, {"skills": "skills"}, {"commands": []}, {"author": "me"}]
    manifest = {"name": "p"} | rng.choice([{}] * 14 + faults + [{"name": "a b"}, {"dependencies": ["q"]}])
    entry_faults = [{"source": "p"}, {"author": "me"}, {"homepage": ""}, {"strict": False, "skills": ["./skills"]}]
    entry = {"name": "p", "source": "./p"} | rng.choice([{}] * 12 + entry_faults)
    record = {"source": {"source": "directory", "path": "$ROOT/market"}, "installLocation": "$ROOT/market"}
    return _components(rng, "market/p") | {
        "market/p/.claude-plugin/plugin.json": manifest,
        "market/.claude-plugin/marketplace.json": {"name": "m", "owner": {"name": "o"}, "plugins": [entry]},
        "home/.claude/plugins/known_marketplaces.json": {"m": record | {"lastUpdated": "2026-01-01T00:00:00.000Z"}},
        "home/.claude/settings.json": {"enabledPlugins": {"p@m": rng.random() < 0.9}},
    }


def tree(seed):
    rng = random.Random(seed)
    files = {"repo/.git/HEAD": "ref: refs/heads/main\n", "extra/x": "", **_instructions(rng), **_plugin(rng)}
    for folder in rng.sample(PLACES, 3):
        files |= _components(rng, folder)
    settings = [
        {"claudeMdExcludes": [rng.choice(["**/CLAUDE.md", "**/sub/**", "CLAUDE.md", "**/{i,j}.md"])]},
        {"permissions": {"deny": [rng.choice(["Read(i.md)", "Read(CLAUDE.md)", "Read(.claude/**)"])]}},
        {"skillOverrides": {"a": "off"}},
    ]
    cwd = rng.choice(["repo", "repo/sub"])
    files[f"{cwd}/.claude/settings.json"] = rng.choice([{}, *settings])
    flags = [["--add-dir", "$ROOT/extra"], ["--setting-sources", "user"], ["--plugin-dir", "$ROOT/market/p"]]
    return Scenario(files, rng.choice([[], [], *flags]), cwd)
