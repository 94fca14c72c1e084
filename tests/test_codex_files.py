"""Which of Codex's other files load, and which rule decides a command. The live tests put the same tables to Codex."""

import json
import os
import shlex
from typing import NamedTuple

import pytest

from cfgctl.formats import starlark
from tests.conftest import CODEX, TRUSTED

REQUIREMENTS, MANAGED = "etc/codex/requirements.toml", "etc/codex/managed_config.toml"
SYSTEM, PROJECT, FLAGS = "etc/codex/config.toml", "repo/.codex/config.toml", "/<session-flags>/config.toml"
PERSONAL, TOP, SUB = "home/.codex/AGENTS.md", "repo/AGENTS.md", "repo/sub/AGENTS.md"
SKILLS, OWN_SKILLS = "repo/.agents/skills/", "home/.agents/skills/"
RULES, HOOKS = "home/.codex/rules/", "home/.codex/hooks.json"
AGENTS, PROJECT_AGENTS = "home/.codex/agents/", "repo/.codex/agents/"
SKILL = "---\ndescription: d\n---\n"
ALLOW, FORBID = 'prefix_rule(["echo"])\n', 'prefix_rule(["echo", "no"], "forbidden")\n'
COMMAND, TOOL = {"type": "command", "command": "true"}, {"type": "mcp_tool", "server": "s", "tool": "t"}
UNTRUSTED = TRUSTED.replace('"trusted"', '"untrusted"')
WORKTREE = {
    "repo/.git/worktrees/tree/gitdir": "$ROOT/tree/.git\n",
    "repo/.git/worktrees/tree/commondir": "../..\n",
    "repo/.git/worktrees/tree/HEAD": "ref: refs/heads/tree\n",
    "tree/.git": "gitdir: $ROOT/repo/.git/worktrees/tree\n",
}


class Case(NamedTuple):
    files: dict
    expected: object
    cwd: str = "repo"
    flags: tuple = ()

    def build(self, world):
        """Returns cfgctl's options."""
        build(world, self.files)
        (world.root / self.cwd).mkdir(parents=True, exist_ok=True)
        return "-C", f"$ROOT/{self.cwd}", f"--args={shlex.join(self.flags)}"


class Link(NamedTuple):
    target: str


def build(world, files):
    for name, content in files.items():
        if isinstance(content, Link):
            (world.root / name).parent.mkdir(parents=True, exist_ok=True)
            os.symlink(world.fill(content.target), world.root / name)
        else:
            world.write({name: content})


def listed(world, kind, *argv):
    """The rows of `cfgctl files`, by path below the root."""
    rows = world.run("files", kind, "--program", "codex", "--json", "--show-secrets", *argv).json["files"]
    return [row | {"file": row["file"].removeprefix("$ROOT/")} for row in rows]


def decision(world, command, *argv):
    return world.explain("--program", "codex", f"--command={command}", *argv)["decision"]


def loaded(world, kind, *argv):
    """What takes effect, in the form in which Codex can be asked for it."""
    rows = [row for row in listed(world, kind, *argv) if row["loaded"]]
    parts = [(row["file"], part) for row in rows for part in row["parts"]]
    if kind == "instructions":
        return [row["file"] for row in rows]
    if kind == "skills":
        return {row["file"]: row["name"] for row in rows if row["layer"] != "default"}
    if kind == "hooks":
        return [(part["name"].partition(": ")[2], part["active"]) for _, part in parts]
    return {part["name"]: file for file, part in parts if part["state"] == "offered"}


def skills(*folders):
    return {f"{folder}/SKILL.md": SKILL for folder in folders}


def named(*folders):
    return {f"{folder}/SKILL.md": os.path.basename(folder) for folder in folders}


def switch(enabled=False, **selectors):
    members = "".join(f"{name} = {json.dumps(value)}\n" for name, value in {**selectors, "enabled": enabled}.items())
    return f"[[skills.config]]\n{members}"


def hook(handler, event="Stop", **group):
    return {"hooks": {event: [{**group, "hooks": [handler]}]}}


def saying(word):
    return hook(COMMAND | {"command": f"echo {word}"})


def inline(word):
    return f'[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "echo {word}"\n'


def trust(file, digest="f9b7a328de9c5845f5eed806f12f8f5adeba50ba82617690fd3f8ededeb12f90", event="stop"):
    """By default, for the hook that says "a"."""
    return f'[hooks.state."{file}:{event}:0:0"]\ntrusted_hash = "sha256:{digest}"\n'


def role(path, name="r", more="", described=True):
    description = f'description = "from {path}"\n' * described
    return {path: f'name = "{name}"\n{description}developer_instructions = "x"\n{more}'}


def declared(name, file=None, within=CODEX):
    return f'[agents.{name}]\ndescription = "from {within}"\n' + (f'config_file = "{file}"\n' if file else "")


def required(pattern, more='decision = "forbidden"'):
    return {REQUIREMENTS: f"[rules]\nprefix_rules = [{{ pattern = [{pattern}], {more} }}]\n"}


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

GOOD_RULES = [
    "", 'prefix_rule(["a"])', 'prefix_rule(["a"])\r\nprefix_rule(["a"])', 'def f(x):\n    prefix_rule([x])\n\nf("a")',
    "x: int = 1", 'def f(x: list[str]) -> None:\n    prefix_rule(x)\nf(["a"])', '[prefix_rule([x]) for x in ["a"]]',
    '(lambda: prefix_rule(["a"]))()', "prefix_rule = 1", "def prefix_rule(x):\n    pass\nprefix_rule(1)",
    'p = prefix_rule\np(["a"])', 'prefix_rule(*[["a"]], **{"decision": "allow"})',
    'x = ["a"]\nprefix_rule(x)\nx.append("b")', 'prefix_rule({"a": 1}.keys())', 'prefix_rule("a b".split())',
    'prefix_rule([""])', 'prefix_rule(["a(b"])', 'prefix_rule(["a"], "allow", [], [], "x", True)',
    'prefix_rule(["a"], match=["/x/a", "./a", "x/a"])', 'prefix_rule(["a"], match=["a/"])',
    'prefix_rule(["a"], match=["a/."])', 'prefix_rule(["a"], match=["~/a"])',
    'prefix_rule(["a"], match=["/x/../y/a"])\nhost_executable("a", ["/y/a"])',
    'prefix_rule(["a"], match=["//y/a"])\nhost_executable("a", ["/y/a"])',
    'prefix_rule(["a"], match=["/X/A"], canonical_matching=True)',
    'prefix_rule(["\xdf"], match=["SS"], canonical_matching=True)',
    'prefix_rule(["é"], match=["\xc9"], canonical_matching=True)', 'prefix_rule(["a", "b c"], match=[\'a "b c"\'])',
    'prefix_rule(["a", "b c"], match=["a \'b c\'"])', 'prefix_rule(["a", "b c"], match=[\'a b\\\\ c\'])',
    'prefix_rule(["a", "b c"], match=[\'a b" "c\'])', 'prefix_rule(["a", "b c"], match=[\'a "b c" #"\'])',
    'prefix_rule(["a", "b c"], match=[\'a #x\\n"b c"\'])', 'prefix_rule(["a", "b c"], match=[\'a \\\\\\n"b c"\'])',
    'prefix_rule(["a", "b c"], match=[\'a "b \\\\\\nc"\'])', 'prefix_rule(["a", "b c"], match=[\'a\\t"b c"\'])',
    'prefix_rule(["a", "b c"], match=[\' a  "b c" && d\'])', 'prefix_rule(["a", "$x"], match=[\'a "\\\\$x"\'])',
    'prefix_rule(["a", "`"], match=[\'a "\\\\`"\'])', 'prefix_rule(["a", ""], match=["a \'\'"])',
    'host_executable("a", [])', 'host_executable("a", ["/x/a"])', 'host_executable("a", ["/x/a/"])',
    'host_executable("a", ["/x/a/b/.."])', 'host_executable(name="a", paths=["/a"])',
    'network_rule(\'a.test\', "https", "deny")', 'network_rule(\' a.test \', "https", "deny")',
    'network_rule(\'a.test:443\', "https", "deny")', 'network_rule(\'a:b\', "https", "deny")',
    'network_rule(\'[::1]\', "https", "deny")', 'network_rule(\'[::1]:80\', "https", "deny")',
    'network_rule(\':80\', "https", "deny")', 'network_rule(\'::1\', "https", "deny")',
    'network_rule(\'u@a\', "https", "deny")', 'network_rule("a", "https_connect", "prompt")',
    'network_rule("a", "http-connect", "forbidden")', "x = 1.5\ny = 1 << 100\nz = 0x1f", "x = 1; y = 2", "x = 1\nx = 2",
    "x = 1\nx += 2", "def f(a, *, b):\n    pass", "x = ...", 'x = "\x00"',
    'if type(prefix_rule) != "function":\n    fail("x")',
]  # fmt: skip
BAD_RULES = {  # by the line of the error
    1: [
        'prefix_rule(["a"])\rprefix_rule(["a"])', '\ufeffprefix_rule(["a"])', 'x = 1\nprefix_rule(["a"]\n',
        'load("a.star", "b")', "import os", "while True:\n    pass", "print(1)", "struct(a=1)", "json.encode(1)",
        "set([1])", "map(str, [])", "call_stack()", "record(1)", "if True:\n\tpass", "x =\t1", 'x = "a" "b"',
        'fail("stop")', "x: str = 1", "prefix_rule([len])", 'prefix_rule([{"a": 1}])', "prefix_rule([1])",
        "prefix_rule([None])", "prefix_rule(range(3))", 'prefix_rule("a".elems())', 'prefix_rule(("a",))',
        'prefix_rule([("a", "b")])', 'prefix_rule([["a", ["b"]]])', "prefix_rule([[]])", "prefix_rule([])",
        'prefix_rule("a")', "prefix_rule()", 'prefix_rule(["a"], None)', 'prefix_rule(["a"], justification=None)',
        'prefix_rule(["a"], justification=" ")', 'prefix_rule(["a"], "allow", [], [], "x", True, 1)',
        'prefix_rule(["a"], pattern=["a"])', 'prefix_rule(["a"], canonical_matching=1)',
        'prefix_rule(["a"], reason="x")', 'prefix_rule(["a"], "Allow")', 'prefix_rule(["a"], "prompt-user")',
        'prefix_rule(["a"], match="a")', 'prefix_rule(["a"], match=[["a", 1]])', 'prefix_rule(["a"], match=[[]])',
        'prefix_rule(["a"], match=[("a",)])', 'prefix_rule(["a"], match=["b"])',
        'prefix_rule(["a"], not_match=["a b"])', 'prefix_rule(["a"], not_match=["/x/a"])',
        'prefix_rule(["a"], match=["/x/a"])\nhost_executable("a", ["/y/a"])',
        'prefix_rule([])\nhost_executable("", [])', 'prefix_rule([])\nfail("x")',
        'prefix_rule(["a", "b c"], match=[\'a "b c"#\'])', 'prefix_rule(["a", "b c"], match=[\'a "b c\'])',
        'prefix_rule(["a", "b c"], match=[\'a "b c" \\\\\'])', 'prefix_rule(["a", "b c"], match=[\'a "b\\\\ c"\'])',
        'prefix_rule(["a", "b c"], match=[\'a\\r"b c"\'])', 'prefix_rule(["a", "b c"], match=[\'a\\xa0"b c"\'])',
        'prefix_rule(["a", "b c"], match=[\'\'])', 'prefix_rule(["a", "b c"], match=[\'# a\'])',
        'prefix_rule(["a"], match=["a \'\\\\\'\'"])', 'prefix_rule(["a", "\\\\"], match=["a \'\\\\\\\\\'"])',
        'host_executable("a", ["a"])', 'host_executable("a", ["~/a"])', 'host_executable("a", ["/x/b"])',
        'host_executable("x/a", [])', 'host_executable(".", [])', 'host_executable("..", [])',
        'host_executable("", [])', 'host_executable("a")', 'host_executable("a", "/x/a")', 'host_executable("a", [1])',
        'network_rule(\'*.test\', "https", "deny")', 'network_rule(\'https://a\', "https", "deny")',
        'network_rule(\'a/b\', "https", "deny")', 'network_rule(\'a b\', "https", "deny")',
        'network_rule(\'a\\tb\', "https", "deny")', 'network_rule(\'\', "https", "deny")',
        'network_rule(\'.\', "https", "deny")', 'network_rule(\'[::1\', "https", "deny")',
        'network_rule(\'[::1]x\', "https", "deny")', 'network_rule(\'[]\', "https", "deny")',
        'network_rule("a", "HTTP", "allow")', 'network_rule("a", "tcp", "allow")', 'network_rule("a", "http")',
        'network_rule("a", "http", "ask")', 'network_rule("a", "http", "allow", "")', "prefix_rule([1 << 100])",
        "x = 1 // 0", "é = 1", "def f(a, /):\n    pass", "x = 1 is 1", "assert True", "return", "x = 1 < 2 < 3",
        "  x = 1", 'x = "a\n"', "x = 2 ** 3", "x = {1, 2}", "isinstance(1, int)",
    ],
    2: [
        "def f(x):\n    prefix_rule([x])\n\nf(1)", 'def f(x):\n    x + "a"\n\nf(1)', "def f():\n    nowhere()\n",
        '\nload("fronts", "prefix_rule")', "x = [\n\t1]", "def f():\n    f()\nf()",
        'prefix_rule(["a"], match=["b"])\nprefix_rule([])',
    ],
    3: [
        '\n\nprefix_rule(\n["a"],\n"deny")', "def f(x: str):\n    pass\nf(1)", "x = []\nx.append(x)\nprefix_rule(x)",
    ],
}  # fmt: skip
# Expressions that give "a".
GOOD_STRINGS = [
    'f"{x}"', 'f"{ x }"', 'f"{x.lower()}"', 'f"{d[\'k\']}"', 'f"{d["k"]}"', 'f"{x!s}"', 'f"{x!r}"[1]', 'f"{x + \'\'}"',
    'f"{{{x.lower()}}}"[1]', 'f"""{x.lower()}"""', "f'{x[0]}'", 'fr"{x.lower()}"', 'f"{x if x != 1 else 2}"',
    'f"{x[0:1]}"', 'f"{ {1: x}[1] }"', 'f"{x.lower()}{x}"[0]', 'f"{f\'{x.lower()}\'}"', 'r"a"', '"\\x61"', '"\\141"',
    '"%s" % x', '"{}".format(x)', 'x.removeprefix("b")', '"\\q"[0:0] + x', 'f"{x.upper()!s}".lower()',
    'f"\\x61{x[1:]}"',
]  # fmt: skip
BAD_STRINGS = [
    'f"{x:>1}"', 'f"{}"', 'f"{x"', 'f"}"', 'rf"{x}"', 'F"{x}"', 'f"{x, x}"[2]', 'f"{nowhere}"', 'f"{x=}"', 'b"a"',
]  # fmt: skip

POLICY = """
prefix_rule(["echo"])
prefix_rule(["true"])
prefix_rule(["echo", "no"], "forbidden")
prefix_rule(["echo", "ask"], "prompt")
prefix_rule(["echo", "a b"], "forbidden")
prefix_rule(["export"], "prompt")
prefix_rule(["id"], "prompt")
host_executable("id", ["/usr/bin/id", "$ROOT/repo/bin/id"])
prefix_rule(["/bin/echo", "no", "way"], "prompt")
"""
SCRIPTS = {
    "allow": [
        "echo", "echo n\\\no", "echo && true", 'echo " no"', 'echo "\nno"',
    ],
    "prompt": [
        "echo || echo ask", "pwd; echo ask", "/bin/echo no way", "/usr/bin/id", "bin/id", "./bin/../bin/id",
    ],
    "forbidden": [
        "echo no", 'echo "no"', "echo 'no'", 'echo n"o"', "echo ''no", 'echo ""no', 'echo "a b"', 'echo no "*"',
        "echo no a=b", 'echo no --k="a b"', "echo no a@b:c,d+e%!", "echo no !", "echo no é", "echo no 12", "echo no -1",
        "echo no 1.5", "echo no 0x1f", 'echo no "a\\nb"', 'echo no "a\nb"', "echo no 'a\\b'", "echo \\\nno",
        "echo \\\n no", 'echo no ""', "echo && echo no", "echo; echo no;", "echo | echo no", "echo\necho no",
        "echo\n\necho no\n", "echo\r\necho no", "echo no\r", "echo\tno", "/bin/echo no", "./echo no", "test a; echo no",
        'echo no a"b"\'c\'1', "echo no -", 'echo no " "', 'echo no "\\a"', "a:b; echo no", "a+b x; echo no",
        'echo no "!"',
    ],
    None: [
        "echo no ''''",
        "echo a\\ b", '"echo" no', "'echo' no", 'ec"ho" no', "echo no > /dev/null", "echo no 2>&1", "X=1 echo no",
        "X=1", "echo no $X", 'echo no "$X"', 'echo no "$"', "echo no $", "echo no a$", "echo no $'a'", 'echo no $"a"',
        "echo no *", "echo no a?", "echo no [a]", "echo no ]", "echo no {a}", "echo no {}", "echo no a}", "echo no ~",
        "echo no a~", "echo no a^", "echo no a#b", "echo no #b", "echo no =a", 'echo no ""=a', 'echo no "a"=b',
        "echo no 2#1", "echo no 10#a", 'echo no "a\\"b"', 'echo no "a\\\\b"', 'echo "n\\\no"', "echo no &",
        "echo |& echo no", "(echo no)", "{ echo no; }", "! echo no", "if true; then echo no; fi", "echo\xa0no",
        "echo no;;", "echo &&", "echo && pwd", "cd . && echo", "env echo no", "command echo no", "time echo no",
        'bash -c "echo no"', 'bash -lc "echo no"', "sh -c 'echo a'", "/bin/id", "./id", "export A", "export A; echo no",
        "unset A; echo no", "[ a ]; echo no", "echo no <<E\na\nE", "cat <<E\na\nE", "id <<E\na\nE", "echo no <<< a",
        'echo no "a', " ", 'echo no "a"*', "echo no `pwd`", "echo no ==", "echo no a]", "1 a; echo no", "echo no\\",
        "ECHO no", "echo no | 2", "a=b=; echo no",
    ],
}  # fmt: skip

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
GOOD_SETTINGS = [
    'approval_policy = "untrusted"', 'profile = "a"', 'model_provider = "nowhere"', "[tui]\nunknown = 1",
    'nickname_candidates = ["a b-_"]', '[mcp_servers.s]\ncommand = "true"\nenabled = false',
    "[agents]\nmax_threads = 1",
]  # fmt: skip
BAD_SETTINGS = [
    "[mcp_servers.s]\nenabled = false", '[model_providers.p]\nbase_url = "a"', '[model_providers.openai]\nname = "a"',
    'approval_policy = "a"', "model = 1", 'tools = ["a"]', 'config_file = "a"', '"$schema" = "a"', "[hooks]\nStop = 1",
    'nickname_candidates = ["a", " a"]', 'nickname_candidates = ["é"]', 'nickname_candidates = "a"', "a = ",
    "[agents]\nmax_threads = 1\nmax_concurrent_threads_per_session = 1",
]  # fmt: skip

_FLAG_HOOK = ("-c", 'hooks.Stop=[{hooks=[{type="command", command="echo a"}]}]')
_HOOKS_EVERYWHERE = {
    REQUIREMENTS: inline("required"),
    "etc/codex/hooks.json": saying("system"),
    MANAGED: inline("managed"),
    HOOKS: saying("user"),
    CODEX: TRUSTED + inline("inline"),
    "repo/.codex/hooks.json": saying("project"),
}
_PLUGIN = {"repo/.claude-plugin/plugin.json": {"name": "top"}}
LAYOUTS = {
    "instructions": {
        "a blank override hides only a project's file": Case(
            {PERSONAL: "a", "home/.codex/AGENTS.override.md": " \n", TOP: "a", "repo/AGENTS.override.md": "", SUB: "a"},
            [PERSONAL, SUB],
            "repo/sub",
        ),
        "what is blank": Case({PERSONAL: "\ufeff", TOP: "\x1c", SUB: "\xa0"}, [PERSONAL, TOP], "repo/sub"),
        "bad UTF-8": Case({PERSONAL: b"\xff", TOP: b"\xff"}, [PERSONAL, TOP]),
        "a loop drops the project": Case({PERSONAL: "a", TOP: "a", SUB: Link("AGENTS.md")}, [PERSONAL], "repo/sub"),
        "a link to nothing": Case({TOP: "a", "repo/AGENTS.override.md": Link("nothing")}, [TOP]),
        "a link to a device": Case({TOP: "a", "repo/AGENTS.override.md": Link(os.devnull)}, [TOP]),
        "a huge file": Case({TOP: b"a" * 17_000_000, SUB: "a"}, [TOP], "repo/sub"),
        "a blank start is free": Case(
            {CODEX: "project_doc_max_bytes = 3", TOP: "   a", SUB: "abcd", "repo/sub/a/AGENTS.md": "a"},
            [SUB],
            "repo/sub/a",
        ),
        "fallbacks": Case(
            {CODEX: 'project_doc_fallback_filenames = ["./a.md", " b.md "]', "repo/a.md": "a", "repo/b.md": "b"},
            ["repo/b.md"],
        ),
        "names never read": Case({"repo/CLAUDE.md": "a", "repo/agents.md": "a", "repo/.codex/AGENTS.md": "a"}, []),
        "untrusted": Case({CODEX: UNTRUSTED, PERSONAL: "a", TOP: "a"}, [PERSONAL]),
        "untrusted worktree": Case(WORKTREE | {CODEX: UNTRUSTED, "tree/AGENTS.md": "a"}, [], "tree"),
        "a root needs no HEAD": Case({"repo/sub/.git/a": "", TOP: "a", SUB: "a"}, [SUB], "repo/sub/a"),
        "a project's own budget": Case({CODEX: TRUSTED, PROJECT: "project_doc_max_bytes = 0", TOP: "a"}, []),
        "started in the home": Case({PERSONAL: "a"}, [PERSONAL, PERSONAL], "home/.codex"),
    },
    "skills": {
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
    },
    "hooks": {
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
    },
    "agents": {
        "paths sort by their parts": Case(
            role(AGENTS + "a-b.toml") | role(AGENTS + "a/z.toml"), {"r": AGENTS + "a/z.toml"}
        ),
        "names": Case(
            role(AGENTS + ".a.toml", " a b ") | role(AGENTS + ".toml", "b") | role(AGENTS + "c.TOML", "c"),
            {"a b": AGENTS + ".a.toml"},
        ),
        "an inherited description": Case(
            role(AGENTS + "a.toml") | role(PROJECT_AGENTS + "a.toml", described=False) | {CODEX: TRUSTED},
            {"r": AGENTS + "a.toml"},
        ),
        "no description, but first": Case(role(AGENTS + "a.toml", described=False) | role(AGENTS + "b.toml"), {}),
        "a rejected file leaves the lower": Case(
            role(AGENTS + "a.toml") | role(PROJECT_AGENTS + "a.toml", more="unknown = 1") | {CODEX: TRUSTED},
            {"r": AGENTS + "a.toml"},
        ),
        "a rejected table leaves its file to be found": Case(
            role(AGENTS + "a.toml") | {CODEX: declared("q", "agents/a.toml") + "nickname_candidates = []"},
            {"r": AGENTS + "a.toml"},
        ),
        "the file's name wins": Case(
            role(AGENTS + "a.toml", described=False) | {CODEX: declared("q", "agents/a.toml")}, {"r": CODEX}
        ),
        "declared files": Case(
            {CODEX: "".join(declared(name, f"{name}.toml") for name in "abc")}
            | {"home/.codex/a.toml": 'name = " "', "home/.codex/b.toml": 'developer_instructions = " "'},
            {"a": CODEX},
        ),
        "a flag": Case(role(AGENTS + "a.toml"), {"r": FLAGS}, flags=("-c", f'agents.r.description="from {FLAGS}"')),
        "managed": Case(role(AGENTS + "a.toml") | {MANAGED: declared("r", within=MANAGED)}, {"r": MANAGED}),
        **{
            setting: Case(role(AGENTS + "a.toml") | {CODEX: setting}, {})
            for setting in ("agents.enabled = false", "agents.max_depth = 0", "features.multi_agent = false")
        },
        "settings": Case(
            {
                path: text
                for number, setting in enumerate(GOOD_SETTINGS + BAD_SETTINGS)
                for path, text in role(f"{AGENTS}{number}.toml", f"r{number}", setting).items()
            },
            {f"r{number}": f"{AGENTS}{number}.toml" for number in range(len(GOOD_SETTINGS))},
        ),
    },
}
_SAVED_BROAD_RULE = {RULES + "default.rules": 'prefix_rule(pattern=["env"], decision="allow")\n'}
DECISIONS = {
    "files that do not count": Case(
        {RULES + name: FORBID for name in (".rules", "a.RULES", "sub/a.rules", "../policy/a.codexpolicy")}
        | {RULES + ".a.rules": ALLOW, RULES + "link.rules": Link("a.RULES")},
        {"echo no": "allow"},
    ),
    "a linked folder": Case({"store/a.rules": FORBID, RULES[:-1]: Link("$ROOT/store")}, {"echo no": "forbidden"}),
    "requirements survive an error": Case(
        {RULES + "a.rules": ALLOW, RULES + "b.rules": "("} | required('{ token = "echo" }, { any_of = ["no"] }'),
        {"echo a": None, "echo no": "forbidden", "/bin/echo no": "forbidden"},
    ),
    "an untrusted error": Case({RULES + "a.rules": ALLOW, "repo/.codex/rules/a.rules": "("}, {"echo a": "allow"}),
    "a worktree's own": Case(
        WORKTREE | {CODEX: TRUSTED, "repo/.codex/rules/a.rules": FORBID, "tree/.codex/rules/a.rules": ALLOW},
        {"echo no": "allow"},
        "tree",
    ),
    "required tokens are not trimmed": Case(required('{ token = " echo" }'), {"echo a": None}),
    "required in any case": Case(
        required('{ token = "ECHO" }', 'decision = "prompt", canonical_matching = true'), {"echo a": "prompt"}
    ),
    "a rule for the path beats requirements": Case(
        required('{ token = "echo" }') | {RULES + "a.rules": 'prefix_rule(["/bin/echo"])'}, {"/bin/echo a": "allow"}
    ),
    "the last host_executable wins": Case(
        {
            "etc/codex/rules/a.rules": FORBID + 'host_executable("echo", ["/bin/echo"])',
            RULES + "a.rules": 'host_executable("echo", [])',
        },
        {"/bin/echo no": None, "echo no": "forbidden"},
    ),
    "host_executable in the rule's spelling": Case(
        {RULES + "a.rules": 'prefix_rule(["ECHO"], "prompt", canonical_matching=True)\nhost_executable("ECHO", [])'},
        {"/bin/echo": None, "echo": "prompt"},
    ),
    "a login shell": Case({RULES + "a.rules": 'prefix_rule(["bash", "-lc"], "prompt")'}, {"echo *": "prompt"}),
    "no login shell": Case(
        {RULES + "a.rules": 'prefix_rule(["bash", "-c"], "prompt")', CODEX: "allow_login_shell = false"},
        {"echo *": "prompt"},
    ),
    "broad rules go at the first start": Case(_SAVED_BROAD_RULE, {"env true": None}),
    "and stay later": Case(_SAVED_BROAD_RULE | {"home/.codex/.sandbox_migration": "v1\n"}, {"env true": "allow"}),
    "scripts": Case(
        {RULES + "a.rules": POLICY}, {script: verdict for verdict, scripts in SCRIPTS.items() for script in scripts}
    ),
}
NO_SESSION = {
    "rules that are not UTF-8": {RULES + "a.rules": b"#\xff"},
    "a file called rules": {RULES[:-1]: ALLOW},
    "a required prompt hook": {REQUIREMENTS: '[[hooks.Stop]]\nhooks = [{ type = "prompt" }]'},
    "a required bad matcher": {
        REQUIREMENTS: inline("a").replace("Stop", "PreToolUse").replace("]]", ']]\nmatcher="("', 1)
    },
    "a required rule of plain words": required('"echo"'),
    "a required rule that allows": required('{ token = "echo" }', 'decision = "allow"'),
    "a required token and any_of": required('{ token = "echo", any_of = ["a"] }'),
    "a wrong type in [hooks]": {CODEX: inline("a") + 'timeout = "1"'},
}


def fenced(header):
    return f"---\n{header}\n---\nbody\n"


def with_string(expression):
    return f'x = "a"\nd = {{"k": "a"}}\nprefix_rule([{expression}], match=["a"])'


# (SKILL.md, agents/openai.yaml, the skill's name, whether it is broken)
SKILL_FILES = [
    *((text, "", "folder", False) for text in (*map(fenced, GOOD_HEADERS), *GOOD_SKILL_FILES)),
    *((text, "", None, True) for text in (*map(fenced, BAD_HEADERS), *BAD_SKILL_FILES)),
    *((fenced(f"name: {written}\ndescription: d"), "", name, False) for written, name in NAMES.items()),
    *((SKILL, options, None, False) for options in OPTIONS_THAT_HIDE),
    *((SKILL, options, "folder", False) for options in OPTIONS_THAT_DO_NOT),
]
# file: the line of its error
RULE_FILES = {
    **dict.fromkeys([*GOOD_RULES, *map(with_string, GOOD_STRINGS)]),
    **dict.fromkeys(map(with_string, BAD_STRINGS), 3),
    **{text: line for line, texts in BAD_RULES.items() for text in texts},
}
LAYOUT_NAMES = [(kind, name) for kind, cases in LAYOUTS.items() for name in cases]


def short(value):
    return ascii(value)[:50]


def complaints(world, *paths):
    return [(found["severity"], found["code"], found["line"]) for found in world.findings("--program", "codex", *paths)]


@pytest.mark.parametrize(("kind", "name"), LAYOUT_NAMES)
def test_what_loads(world, kind, name):
    case = LAYOUTS[kind][name]
    assert loaded(world, kind, *case.build(world)) == case.expected


@pytest.mark.parametrize("name", DECISIONS)
def test_what_decides(world, name):
    case = DECISIONS[name]
    options = case.build(world)
    assert {command: decision(world, command, *options) for command in case.expected} == case.expected


@pytest.mark.parametrize("name", NO_SESSION)
def test_what_stops_codex_is_one_error(world, name):
    world.write(NO_SESSION[name])
    assert [severity for severity, _, _ in complaints(world)] == ["error"]


@pytest.mark.parametrize(("text", "options", "name", "is_broken"), SKILL_FILES, ids=short)
def test_skill_files(world, text, options, name, is_broken):
    world.write({SKILLS + "folder/SKILL.md": text, SKILLS + "folder/agents/openai.yaml": options})
    [row] = listed(world, "skills")
    assert (row["name"] if row["loaded"] else None, row["broken"]) == (name, is_broken)


@pytest.mark.parametrize("text", RULE_FILES, ids=short)
def test_rule_files(world, text):
    world.write({"repo/.codex/rules/a.rules": text})
    assert complaints(world, ".") == ([("error", "bad-rule", RULE_FILES[text])] if RULE_FILES[text] else [])


@pytest.mark.parametrize(("content", "count", "is_broken"), HOOK_FILES, ids=short)
def test_hook_files(world, content, count, is_broken):
    [row] = listed(world.write({HOOKS: content}), "hooks")
    assert (len(row["parts"]), row["loaded"], row["broken"]) == (count, bool(count), is_broken)


@pytest.mark.parametrize(("event", "handler", "digest"), HASHES, ids=short)
def test_a_hook_with_its_hash_runs(world, event, handler, digest):
    snake_case = "".join(f"_{char.lower()}" if char.isupper() else char for char in event)[1:]
    world.write({HOOKS: hook(handler, event), CODEX: trust(f"$ROOT/{HOOKS}", digest, snake_case)})
    assert [runs for _, runs in loaded(world, "hooks")] == [True]


def test_ignoring_the_user_config_leaves_the_files_beside_it(world):
    world.write({CODEX: inline("a") + declared("q"), HOOKS: saying("b"), RULES + "a.rules": FORBID})
    world.write(role(AGENTS + "a.toml"))
    flag = "--args=--ignore-user-config"
    assert decision(world, "echo no", flag) == "forbidden"
    assert loaded(world, "hooks", flag) == [("echo b", False)]
    assert loaded(world, "agents", flag) == {"r": AGENTS + "a.toml"}


def test_with_a_profile_a_found_agent_beats_a_declared_one(world):
    world.write({CODEX: declared("r"), "home/.codex/p.config.toml": ""} | role(AGENTS + "a.toml"))
    assert loaded(world, "agents") == {"r": CODEX}
    assert loaded(world, "agents", "--profile", "p") == {"r": AGENTS + "a.toml"}


def test_an_agent_that_inherits_its_description_loads_both_files(world):
    LAYOUTS["agents"]["an inherited description"].build(world)
    assert [(row["file"], row["active"]) for row in listed(world, "agents")] == [
        (AGENTS + "a.toml", True),
        (PROJECT_AGENTS + "a.toml", True),
    ]


@pytest.mark.parametrize(
    ("files", "paths", "expected"),
    [
        ({TOP: "a\n" * 20_000}, ["."], ("warning", "cut-instructions", 16_385)),
        ({TOP: "a".encode("utf-16")}, ["."], ("warning", "syntax", 1)),
        ({"repo/.codex/hooks.json": hook(COMMAND, "PreToolUse", matcher="shell")}, ["."], ("warning", "bad-hook", 5)),
        ({"repo/.codex/AGENTS.md": "a"}, [], ("warning", "unread-file", 1)),
        ({SKILLS + "a/SKILL.md": fenced("name: a\ndescription: [b]")}, ["."], ("error", "bad-skill", 3)),
        ({SKILLS + "a/SKILL.md": fenced("x: " + "[" * 100_000)}, ["."], ("error", "over-limit", 1)),
        (skills(SKILLS + "a") | {SKILLS + "a/agents/openai.yaml": "\npolicy: a"}, ["."], ("warning", "unread-file", 2)),
        (skills(SKILLS + "a") | {CODEX: switch(path=f"$ROOT/{SKILLS}a")}, [], ("warning", "ignored-key", 1)),
        (_SAVED_BROAD_RULE, [], ("warning", "dead-rule", 1)),
        ({CODEX: inline("a")}, [], ("warning", "untrusted-hook", 2)),
        (role(PROJECT_AGENTS + "a.toml") | role(PROJECT_AGENTS + "b.toml"), ["."], ("error", "bad-agent", 1)),
        (role(PROJECT_AGENTS + "a.toml", more='sandbox_mode = "read-only"'), ["."], ("warning", "ignored-key", 4)),
    ],
    ids=short,
)
def test_findings(world, files, paths, expected):
    assert complaints(world.write(files), *paths) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "for a in range(100000):\n  for b in range(100000):\n    pass",
        "x = max(range(2000000000))",
        'x = "abcd" * 2000000000',
        "x = [0]\nfor a in range(100):\n  x += x",
        "x = " + "[" * 100_000 + "]" * 100_000,
    ],
    ids=short,
)
@pytest.mark.skipif(os.name == "nt", reason="only a child process can be limited")
def test_a_runaway_file_gets_no_verdict(world, monkeypatch, text):
    monkeypatch.setattr(starlark, "SECONDS", 1)
    world.write({RULES + "a.rules": FORBID, RULES + "b.rules": text})
    assert [(row["loaded"], row["broken"]) for row in listed(world, "rules")] == [(True, False), (False, False)]
    done = world.run("explain", "--program", "codex", "--command", "echo no")
    assert done.status == 2
    assert "cfgctl's limits" in done.err


@pytest.mark.parametrize(
    "files",
    [
        *(
            {RULES + "a.rules": text}
            for text in (
                'prefix_rule(["a"], match=["login hunter2"])',
                'x = "a" "hunter2"',
                'x = {}["hunter2"]',
                'fail("hunter2")',
                'int("hunter2")',
                '[].remove("hunter2")',
                'def f(x: int):\n  pass\nf("hunter2")',
                '"hunter2{".format()',
                '"a".index("hunter2")',
            )
        ),
        {SKILLS + "a/SKILL.md": fenced("description: *hunter2")},
        {HOOKS: hook(COMMAND | {"command": "TOKEN=hunter2 true"})},
        role(AGENTS + "a.toml", more='[mcp_servers.a]\nenv = { TOKEN = ["hunter2"] }'),
    ],
    ids=short,
)
def test_no_message_quotes_a_secret(world, files):
    world.write(files)
    said = "".join(world.run(command, "--program", "codex", "--json").out for command in ("files", "validate"))
    assert '"severity"' in said
    assert "hunter2" not in said


@pytest.mark.parametrize("command", ["explain", "get"])
def test_reading_a_key_imports_none_of_this(world, command):
    world.write({CODEX: 'model = "a"\n' + inline("a"), RULES + "a.rules": ALLOW} | skills(SKILLS + "a"))
    imports = world.spawn(command, "model", env={**os.environ, "PYTHONVERBOSE": "1"}).stderr
    assert "import 'cfgctl.programs.codex.layers'" in imports
    unwanted = ("yaml", "starlark", "tree_sitter", "cfgctl.programs.codex.files")
    assert [name for name in unwanted if f"import '{name}'" in imports] == []
