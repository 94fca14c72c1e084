"""The real Codex in a world, asked which of its other files it has loaded."""

import json
import os
import re
import sys
import threading

from scripts.real.codex import AppServer
from scripts.real.sandbox import TIMEOUT_SECONDS, Sandbox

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

    def __init__(self, world, has_model=False):
        kind = SandboxWithModel if has_model else Sandbox
        super().__init__(kind(root=world.root, cwd=world.cwd, args=[*QUICK_START, *world.args]))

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


def glued(chance, pieces, most):
    return "".join(chance.choices(pieces, k=chance.randint(1, most)))
