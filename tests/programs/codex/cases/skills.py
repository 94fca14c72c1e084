"""Which skills load, and under what name. The live tests put the same tables to Codex."""

import json
import os

from tests.programs.codex.cases.common import Case
from tests.support.places import CODEX, MANAGED, PROJECT, TRUSTED
from tests.support.world import Link

SKILLS, OWN_SKILLS = "repo/.agents/skills/", "home/.agents/skills/"
SKILL = "---\ndescription: d\n---\n"


def skills(*folders):
    return {f"{folder}/SKILL.md": SKILL for folder in folders}


def named(*folders):
    return {f"{folder}/SKILL.md": os.path.basename(folder) for folder in folders}


def switch(enabled=False, **selectors):
    members = "".join(f"{name} = {json.dumps(value)}\n" for name, value in {**selectors, "enabled": enabled}.items())
    return f"[[skills.config]]\n{members}"


GOOD_HEADERS = [
    "description: `a\r\t",
    "description: d", "description: d\nx: 1\nx: 2", "{description: d}", "description: 0", "description: [a] [b]",
    "description: [a: b]", "description: {a: b}", "description: Use when: x", "description: *bold*: x",
    "description:\ta: b", "description: a\tb", "description: a #b", "description: @a", "description: `a`",
    "description: !a b", "description: &a b", "description: >\n  a: b: c\nx: a: b", 'description: "a\\/b"',
    "description: \U0001f600", "description: a\ufeffb", "description: it's: x # c: d", '"description": d',
    "? description\n: d", "  description: d", "description : d", "description: d\nmetadata:",
    "description: d\nmetadata: {}", "description: d\nmetadata: {a: b}",
    "description: d\nmetadata:\n  short-description: [a: b]", "description: d\nmetadata:\n  a: a\n  a: b",
    "description: d\n1: b", "description: d\n~: b", "description: d\nx:\n  [a]: b", "description: d\nx: &a 1\ny: &a 2",
    "x: &a d\ndescription: *a", "description: d\nx: &a [*a]", "description: d\nx: !!int a",
    "description: d\nx: !!python/object a", "description: d\n...", "description: d\nargument-hint: [a] [b]",
    "description: d\nx: [a]: b", "description: d\nx: [a, b", "description: d\nx: {a: 1, a: 2}\ny: @a",
    "description: d\nx: [a:b, c?d, http://a/b?c]", "description: [a:]", "description: [:a]",
    "description: d\nx:\n  - a: b: c", "!x\ndescription: d", "description: d\nmetadata: !x {a: b}",
    "description: d\nmetadata: !!null", "description: d\nmetadata: !x", "description: " + "[a] - {b " * 3000,
    "description: d\nx: " + "[" * 200 + "]" * 200,
    "description: d\nn0: &n0 [x]\n" + "".join(f"n{n + 1}: &n{n + 1} [*n{n}, *n{n}]\n" for n in range(60)),
]  # fmt: skip
BAD_HEADERS = [
    "name: [a]\ndescription: d",
    "name: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\ndescription: d",
    "name: a\nname: a\ndescription: d", "description: d\ndescription: d", "name: !!null x\ndescription: d", "", "", " ",
    "# c", "text", "- a\n- b", "[a, b]", "[a, b, {}]", "description:", 'description: " "', "description: null",
    "description: [a]", "description: {a}", "description: Use when:", "description: *bold* x", 'description: "a" b',
    'description: "a": b', "description: a\n  b: c", "description: a\n  b: c: d", "description: a\n\tb",
    "description: #b", "description: %a", "description: !a", "description: - a", "description: ? a", "description: > a",
    "description: |\n  a\n b", "description: |\n\ta", 'description: "a\\qb"', 'description: "\\ud83d\\ude00"',
    "description: a\x07", "description: a\x7f", "description: a\x85b", "description: a\u2028b", "description: a\x00",
    "description: a\rb", "description:d", "Description: d", "description: d\nmetadata: null",
    "description: d\nmetadata: ~", 'description: d\nmetadata: ""', "description: d\nmetadata: x",
    "description: d\nmetadata: []", "description: d\nmetadata: [a]",
    'description: d\nmetadata: {"a": {"b": [1]}}\nx: a: b', "description: d\nmetadata:\n  short-description: [a]",
    "description: d\nmetadata:\n  short-description: a\n  short-description: b", "description: d\nmetadata:\n\ta: b",
    "description: d\nmetadata: {}\nmetadata: {}", "description: d\nmetadata:\n  [a]: b", "description: d\n[a]: b",
    "description: d\nx: *nowhere", "x: &a {description: d}\n<<: *a", "description: d\n...\nx: y",
    "description: d\n--- x", "%YAML 1.2\ndescription: d", "description: [a?b]", "description: d\nx: [a, b]\n  c",
    "description: d\n- a", "description: d\nx", "description: d\n: a: b",
]  # fmt: skip
NAMES = {
    "a": "a", "a   b": "a b", '""': "folder", "": "folder", "~": "folder", "123": "123", "true": "true",
    "{a: b}": "{a: b}", '"null"': "null", "!!str null": "null", "!x y": "y", "!!int y": "y", "!!binary aGk=": "aGk=",
    '!!null ""': "folder", '"a\\x1cb"': "a\x1cb", '"a\\u00a0b"': "a b", "é" * 64: "é" * 64,
}  # fmt: skip
GOOD_SKILL_FILES = [
    " --- \ndescription: d\n\t--- \n", "---\r\ndescription: d\r\n---\r\n", "---\ndescription: d\n---",
    "---\ndescription: |\n  a\n  ---\n  b\n---\n", "---\n\ufeffdescription: d\n---\n",
]  # fmt: skip
BAD_SKILL_FILES = [
    "\ufeff---\ndescription: d\n---\n", "\n---\ndescription: d\n---\n", "---\rdescription: d\r---\r",
    "---\ndescription: d\n", "----\ndescription: d\n---\n", "", b'---\ndescription: d\n---\n\xff',
    "---\x1c\ndescription: d\n---\n",
]  # fmt: skip
FOR_CHATGPT = "policy:\n  products: [chatgpt]\n"
OPTIONS_THAT_HIDE = [
    "policy:\n  products: [chatgpt]", "policy:\n  products: [CHATGPT]", "policy:\n  products: [atlas]",
    FOR_CHATGPT + "  allow_implicit_invocation: false", FOR_CHATGPT + "  allow_implicit_invocation: False",
    FOR_CHATGPT + "  allow_implicit_invocation:", FOR_CHATGPT + "interface:", FOR_CHATGPT + "interface: null",
    FOR_CHATGPT + "interface:\n  display_name: 1", FOR_CHATGPT + "interface:\n  brand_color: red",
    FOR_CHATGPT + "interface:\n  other: [a]", FOR_CHATGPT + "dependencies:\n  tools:",
    FOR_CHATGPT + "dependencies:\n  tools: [{type: mcp}]", FOR_CHATGPT + "other: 1",
    "\ufeffpolicy:\n  products: [chatgpt]\n",
]  # fmt: skip
# Most have a fault, for which Codex drops the whole file.
OPTIONS_THAT_DO_NOT = [
    "policy:\n  products: [codex]", "policy:\n  products: [CODEX]", "policy:\n  products: [Codex]",
    "policy:\n  products: [ChatGPT]", "policy:\n  products: [api]", "policy:\n  products: [other]",
    "policy:\n  products: [chatgpt, other]", "policy:\n  products: []", "policy:\n  products: chatgpt",
    "policy:\n  products: [[a]]", FOR_CHATGPT + "  allow_implicit_invocation: no",
    FOR_CHATGPT + '  allow_implicit_invocation: "false"', FOR_CHATGPT + "interface: x", FOR_CHATGPT + "interface: []",
    FOR_CHATGPT + "interface:\n  display_name: [a]", FOR_CHATGPT + "interface:\n  icon_small: [a]",
    FOR_CHATGPT + "interface:\n  default_prompt: a: b", FOR_CHATGPT + "dependencies: x",
    FOR_CHATGPT + "dependencies:\n  tools: x", FOR_CHATGPT + "dependencies:\n  tools: ~",
    FOR_CHATGPT + "dependencies:\n  tools: [x]", FOR_CHATGPT + "dependencies:\n  tools: [{type: [a]}]",
    FOR_CHATGPT + "dependencies:\n  tools: [{url: [a]}]", FOR_CHATGPT + "policy: {}",
    FOR_CHATGPT + "  products: [chatgpt]", b'policy:\n  products: [chatgpt]\n#\xff',
]  # fmt: skip
_PLUGIN = {"repo/.claude-plugin/plugin.json": {"name": "top"}}
SKILL_LAYOUTS = {
    "roots": Case(
        skills("repo/.codex/skills/a", "etc/codex/skills/b", "home/.codex/skills/c", "repo/.claude/skills/d"),
        named("repo/.codex/skills/a", "etc/codex/skills/b", "home/.codex/skills/c"),
    ),
    "depth": Case(
        skills(SKILLS[:-1], SKILLS + "1/2/3/4/5/6", SKILLS + "1/2/3/4/5/6/7", SKILLS + ".a", SKILLS + "b/.c/d"),
        named(SKILLS[:-1], SKILLS + "1/2/3/4/5/6"),
    ),
    "links": Case(
        skills("store/a", "store/b", SKILLS + ".c")
        | {SKILLS + "a": Link("$ROOT/store/a"), SKILLS + "b/SKILL.md": Link("$ROOT/store/b/SKILL.md")}
        | {SKILLS + "c": Link(".c"), SKILLS + "here": Link("."), SKILLS + "loop": Link("loop")},
        named("store/a", SKILLS + ".c"),
    ),
    "a folder's name": Case(skills(SKILLS + "a" * 65, SKILLS + "a  b"), {SKILLS + "a  b/SKILL.md": "a b"}),
    "plugins": Case(
        skills(SKILLS + "a", SKILLS + "b", SKILLS + "c")
        | _PLUGIN
        | {SKILLS + "a/.cursor-plugin/plugin.json": {}, SKILLS + "b/.claude-plugin/plugin.json": "{"}
        | {SKILLS + f"c/.{tool}-plugin/plugin.json": {"name": tool} for tool in ("claude", "codex")},
        {SKILLS + "a/SKILL.md": "a:a", SKILLS + "b/SKILL.md": "top:b", SKILLS + "c/SKILL.md": "codex:c"},
    ),
    "a switch needs the plugin's name": Case(
        skills(SKILLS + "a", SKILLS + "b") | _PLUGIN | {CODEX: switch(name="top:a") + switch(name="b")},
        {SKILLS + "b/SKILL.md": "top:b"},
    ),
    "switches": Case(
        skills(*(OWN_SKILLS + name for name in "abcde"))
        | {
            CODEX: switch(path="../.agents/skills/a/SKILL.md")
            + switch(name=" b ")
            + switch(path="~/.agents/skills/c")
            + switch(name="d")
            + switch(True, path="~/.agents/skills/d/SKILL.md")
            + switch(name="", path="~/.agents/skills/e/SKILL.md")
        },
        named(*(OWN_SKILLS + name for name in "cde")),
    ),
    "only the user switches": Case(
        skills(*(SKILLS + name for name in "abcd"))
        | {CODEX: TRUSTED + switch(name="a"), PROJECT: switch(name="b"), MANAGED: switch(name="c")},
        named(SKILLS + "b", SKILLS + "c"),
        flags=("-c", 'skills.config=[{name="d", enabled=false}]'),
    ),
    "2,000 folders": Case(
        skills(*(f"{SKILLS}{number:04}" for number in range(2002))),
        named(*(f"{SKILLS}{number:04}" for number in range(1999))),
    ),
    "20,000 entries": Case(
        {f"{SKILLS}a/{number}": b"" for number in range(19_996)} | skills(SKILLS + "b", SKILLS + "c"),
        named(SKILLS + "b"),
    ),
}


def fenced(header):
    return f"---\n{header}\n---\nbody\n"


# (SKILL.md, agents/openai.yaml, the skill's name, whether it is broken)
SKILL_FILES = [
    *((text, "", "folder", False) for text in (*map(fenced, GOOD_HEADERS), *GOOD_SKILL_FILES)),
    *((text, "", None, True) for text in (*map(fenced, BAD_HEADERS), *BAD_SKILL_FILES)),
    *((fenced(f"name: {written}\ndescription: d"), "", name, False) for written, name in NAMES.items()),
    *((SKILL, options, None, False) for options in OPTIONS_THAT_HIDE),
    *((SKILL, options, "folder", False) for options in OPTIONS_THAT_DO_NOT),
]
