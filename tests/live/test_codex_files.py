"""The real Codex on the tables of tests/test_codex_files.py, and against cfgctl on generated files.

CFGCTL_LIVE_SEED chooses other generated files.
"""

import json
import os
import random
import re
import sys
import threading

import pytest

from cfgctl.programs.codex.hooks import events
from scripts.real.codex import AppServer, RefusedError
from scripts.real.releases import FOLDER_VARIABLE, programs_folder
from scripts.real.sandbox import TIMEOUT_SECONDS, Sandbox
from tests import test_codex_files as tables
from tests.conftest import CODEX
from tests.test_codex_files import COMMAND, HOOKS, RULES, SKILLS, TOOL, decision, listed

SEED = int(os.environ.get("CFGCTL_LIVE_SEED", "0"))
PROGRAMS = programs_folder()

# Only a turn shows how a script is split and which agents are offered, and a turn needs a model. This one runs in
# the sandbox's own network namespace: it asks to run each command in the user's message, and keeps the last request.
STAND_IN_MODEL = r"""
import fcntl, http.server, json, os, socket, struct, subprocess, sys, threading

class Model(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with open(os.environ["TMPDIR"] + "/request.json", "wb") as file:
            file.write(body)
        last = json.loads(body)["input"][-1]
        commands = json.loads(last["content"][0]["text"]) if last.get("role") == "user" else []
        leave = {"sandbox_permissions": "require_escalated", "justification": "no rule"}
        items = [
            {"type": "function_call", "name": "exec_command", "call_id": str(index),
             "arguments": json.dumps({"cmd": command, **leave})}
            for index, command in enumerate(commands)
        ]
        events = [{"type": "response.output_item.done", "item": item} for item in items]
        events.append({"type": "response.completed", "response": {"id": "response"}})
        self.send_response(200)
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())

SIOCSIFFLAGS, UP_AND_RUNNING = 0x8914, 0x41
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
server = http.server.HTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
provider = f'{{name="model", base_url="http://127.0.0.1:{server.server_port}"}}'
settings = [f"model_providers.model={provider}", "model_provider=model", "model=model"]
sys.exit(subprocess.call([sys.argv[1], *(f"--config={setting}" for setting in settings), *sys.argv[2:]]))
"""
QUICK_START = ["-c", "features.plugins=false", "-c", "features.shell_snapshot=false"]


class SandboxWithModel(Sandbox):
    def command_line(self, program, *args):
        line = super().command_line(program, *args)
        start = line.index(program)
        return [*line[:start], sys.executable, "-c", STAND_IN_MODEL, *line[start:]]


class Codex(AppServer):
    """Its answers, with paths made relative to the root."""

    def __init__(self, world, cwd="repo", args=(), has_model=False):
        kind = SandboxWithModel if has_model else Sandbox
        super().__init__(kind(root=world.root, cwd=cwd, args=[*QUICK_START, *map(world.fill, args)]))

    def relative(self, path):
        return os.path.relpath(self._sandbox.outside(path), self._sandbox.root)

    def listing(self, kind):
        return self.request(f"{kind}/list", {"forceReload": True})["data"][0]

    @property
    def warnings(self):
        said = [note["params"] for note in self.notifications if note["method"] in ("configWarning", "warning")]
        return [" ".join(str(part) for part in params.values()) for params in said]

    def turn(self, commands=()):
        """What Codex last sent to the model, and its reason for each approval that it asked for. All are declined."""
        options = {"cwd": self._cwd, "ephemeral": True, "approvalPolicy": "on-request", "sandbox": "read-only"}
        thread = self.request("thread/start", options)["thread"]["id"]
        self.request("turn/start", {"threadId": thread, "input": [{"type": "text", "text": json.dumps(commands)}]})
        reasons = {}
        watchdog = threading.Timer(TIMEOUT_SECONDS, self._process.kill)
        watchdog.start()
        for message in map(json.loads, self._process.stdout):
            self.notifications.append(message)
            if "id" in message:
                reasons[message["params"]["itemId"]] = message["params"].get("reason")
                self._send({"id": message["id"], "result": {"decision": "decline"}})
            elif message["method"] == "turn/completed":
                break
        watchdog.cancel()
        return json.loads((self._sandbox.root / "tmp/request.json").read_bytes()), reasons

    def decisions(self, commands):
        """Each command asks to leave the sandbox, which only an allow rule grants unasked. Those commands do run."""
        request, reasons = self.turn(commands)
        outputs = {item["call_id"]: str(item["output"]) for item in request["input"] if "output" in item}

        def verdict(call):
            if call in reasons:
                return None if reasons[call] == "no rule" else "prompt"
            return "allow" if outputs[call].startswith("Chunk ID") else "forbidden"

        return {command: verdict(str(index)) for index, command in enumerate(commands)}

    def instructions(self):
        return [self.relative(path) for path in self.start_thread()["instructionSources"]]

    def skills(self):
        skills = [skill for skill in self.listing("skills")["skills"] if skill["scope"] != "system"]
        return {self.relative(skill["path"]): skill["name"] for skill in skills if skill["enabled"]}

    def hooks(self):
        return [
            (hook["command"], hook["enabled"] and hook["trustStatus"] in ("managed", "trusted"))
            for hook in self.listing("hooks")["hooks"]
        ]

    def agents(self):
        return roles(self.turn()[0])


def roles(request):
    """Each description in these tests is the word "from" and the path of its file."""
    return dict(re.findall(r"\\n([^\\]+): \{\\nfrom ([^\\]+)", json.dumps(request["tools"], ensure_ascii=False)))


@pytest.fixture(autouse=True)
def programs_in_reach(world, monkeypatch):
    """A world has a home and variables of its own."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(PROGRAMS))


@pytest.fixture
def chance():
    return random.Random(SEED)


def rule_error(world, text):
    """The line of Codex's error, if any. It gives none for a failed example."""
    world.write({"a.rules": text})
    done = Sandbox(root=world.root).run("codex", "execpolicy", "check", "-r", str(world.root / "a.rules"), "--", "a")
    line = re.search(r"--> \S*a.rules:(\d+)", done.stderr)
    return (int(line[1]) if line else 0) if done.returncode else None


def skill_verdicts(codex):
    listing = codex.listing("skills")
    return codex.skills(), sorted(codex.relative(error["path"]) for error in listing["errors"])


def hook_verdict(codex):
    listing = codex.listing("hooks")
    adjusted = ("clamping", "ignoring additionalContextLimit", "running async")
    return listing["hooks"], any(not warning.startswith(adjusted) for warning in listing["warnings"])


@pytest.mark.parametrize(("kind", "name"), tables.LAYOUT_NAMES)
def test_what_loads(world, kind, name):
    case = tables.LAYOUTS[kind][name]
    case.build(world)
    with Codex(world, case.cwd, case.flags, has_model=kind == "agents") as codex:
        assert getattr(codex, kind)() == case.expected


@pytest.mark.parametrize("name", tables.DECISIONS)
def test_what_decides(world, name):
    case = tables.DECISIONS[name]
    case.build(world)
    with Codex(world, case.cwd, has_model=True) as codex:
        assert codex.decisions(list(case.expected)) == case.expected


@pytest.mark.parametrize("name", tables.NO_SESSION)
def test_what_stops_codex(world, name):
    with pytest.raises(RefusedError), Codex(world.write(tables.NO_SESSION[name])) as codex:
        codex.start_thread()


@pytest.mark.parametrize("flags", ["--profile p", "--ignore-user-config", "--ignore-rules"])
def test_flags_that_only_exec_takes(world, flags):
    world.write({CODEX: tables.declared("r"), "home/.codex/p.config.toml": "", RULES + "a.rules": tables.FORBID})
    world.write(tables.role(tables.AGENTS + "a.toml"))
    SandboxWithModel(root=world.root, args=QUICK_START).run("codex", "exec", *flags.split(), '["echo no"]')
    request = json.loads(world.read("tmp/request.json"))
    is_forbidden = "policy forbids" in request["input"][-1]["output"]
    assert tables.loaded(world, "agents", f"--args={flags}") == roles(request)
    assert (decision(world, "echo no", f"--args={flags}") == "forbidden") == is_forbidden


def test_skill_files(world):
    rows = {f"{SKILLS}{number}/folder/SKILL.md": row for number, row in enumerate(tables.SKILL_FILES)}
    for path, (text, options, _, _) in rows.items():
        world.write({path: text, path.replace("SKILL.md", "agents/openai.yaml"): options})
    with Codex(world) as codex:
        names, broken = skill_verdicts(codex)
    assert [row for path, row in rows.items() if (names.get(path), path in broken) != row[2:]] == []


def test_rule_files(world):
    lines = {text: rule_error(world, text) for text in tables.RULE_FILES}
    wanted = tables.RULE_FILES
    assert {
        text: line for text, line in lines.items() if line != wanted[text] and (line != 0 or not wanted[text])
    } == {}


def test_hook_files(world):
    with Codex(world) as codex:
        for content, count, is_broken in tables.HOOK_FILES:
            world.write({HOOKS: content})
            hooks, has_fault = hook_verdict(codex)
            assert (len(hooks), has_fault) == (count, is_broken), content
        for event, handler, digest in tables.HASHES:
            world.write({HOOKS: tables.hook(handler, event)})
            assert hook_verdict(codex)[0][0]["currentHash"] == f"sha256:{digest}"


def test_the_broad_rules_that_codex_deletes(world):
    programs = (
        "/bin/bash /bin/sh /bin/zsh /bin/dash /usr/bin/env bash sh zsh dash fish ksh cmd cmd.exe powershell pwsh "
        "powershell.exe pwsh.exe bun deno node nodejs npm npx pnpm yarn julia lua perl php ruby Rscript osascript "
        "py pypy pypy3 python python2 python3 pythonw pyw env git rm sudo xargs ssh make cargo"
    )
    options = "- -3 -c -lc -e -ec -f -r -m /c /k -Command -EncodedCommand -File run eval"
    prefixes = [[program, *rest] for program in programs.split() for rest in ([], *zip(options.split()))]
    lines = [f'prefix_rule(pattern={json.dumps(prefix)}, decision="allow")' for prefix in prefixes]
    world.write({RULES + "default.rules": "\n".join(lines)})
    doomed = {lines[line - 1] for _, _, line in tables.complaints(world)}
    with Codex(world) as codex:
        codex.start_thread()
    assert set(lines) - set(world.read(RULES + "default.rules").split("\n")) == doomed


def glued(chance, pieces, most):
    return "".join(chance.choices(pieces, k=chance.randint(1, most)))


def test_generated_front_matter(world, chance):
    starts = ["name: ", "description: ", "description: ", "metadata:\n  ", "x: ", "  short-description: ", "", "- "]
    pieces = [*"aaab    :#[]{},'\"|>&*!@`-?~%\t\\é", ": ", " #", "\n ", "\n", "null", "\r"]
    for number in range(1500):
        lines = [chance.choice(starts) + glued(chance, pieces, 5) for _ in range(chance.randint(1, 2))]
        lines.insert(chance.randint(0, 2), "description: d" * ("description" not in str(lines)))
        world.write({f"{SKILLS}{number}/SKILL.md": tables.fenced("\n".join(lines))})
    ours = tables.loaded(world, "skills")
    with Codex(world) as codex:
        theirs = codex.skills()
    assert {world.read(path): theirs.get(path) for path, _ in ours.items() ^ theirs.items()} == {}


def test_generated_scripts(world, chance):
    """Only echo and true are allowed, and Codex runs nothing else here."""
    world.write({RULES + "a.rules": tables.POLICY})
    words = [
        "no",
        "ask",
        "a",
        "1",
        "-",
        "'",
        '"',
        "''",
        '"no"',
        "'a b'",
        " ",
        " ",
        " ",
        "; echo ",
        " && true ",
        "|echo ",
    ]
    pieces = words * 3 + [*"\\\n\t#=$*!%+,.:@^~(){}[]é", "0x", "\\\n"]
    scripts = list({chance.choice(["echo ", "echo no ", "true; "]) + glued(chance, pieces, 5): 0 for _ in range(300)})
    with Codex(world, has_model=True) as codex:
        theirs = codex.decisions(scripts)
    assert {script: verdict for script, verdict in theirs.items() if decision(world, script) != verdict} == {}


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
