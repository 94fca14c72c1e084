"""What the real Claude Code decides about tool calls. A stand-in model makes them; a stand-in shell runs nothing.

`observe` starts this file again inside the sandbox, since the model has to listen on that network's loopback.
"""

import fcntl
import http.server
import json
import os
import re
import socket
import struct
import subprocess
import sys
import threading

MCP_TOOLS = ("get_item", "drop_item")

_CALLS_PER_TURN = 100
_SET_INTERFACE_FLAGS, _UP_AND_RUNNING = 0x8914, 0x41
_REFUSAL = re.compile(r"been denied|denied by|deny rule|No such tool available|blocked by", re.I)
_STREAM_MODE = ("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")


def mcp_server():
    """An entry for a server that offers MCP_TOOLS."""
    return {"command": sys.executable, "args": ["-B", __file__, "mcp"]}


def observe(sandbox, calls):
    """For each (tool, input): allow, ask, deny, or invalid if the input was refused first; and the program's words."""
    shell = sandbox.write("stand-in/bash", "#!/bin/sh\n")
    shell.chmod(0o755)
    sealed = sandbox.command_line("claude")[: -1 - len(sandbox.args)]
    done = subprocess.run(
        [*sealed, f"CLAUDE_CODE_SHELL={shell}", f"SHELL={shell}", sys.executable, "-B", __file__, "drive"],
        input=json.dumps({"calls": calls, "args": sandbox.args}),
        cwd=sandbox.root / sandbox.cwd,
        capture_output=True,
        text=True,
        timeout=60 + len(calls),
    )
    assert done.returncode == 0, done.stderr
    return [tuple(outcome) for outcome in json.loads(done.stdout)]


class _Model(http.server.BaseHTTPRequestHandler):
    """It is the proxy too, and refuses to connect, so that WebFetch reaches nothing else."""

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        turn = []
        if request.get("tools") and "count_tokens" not in self.path:
            turn, self.server.waiting = self.server.waiting[:_CALLS_PER_TURN], self.server.waiting[_CALLS_PER_TURN:]
        blocks = [
            (
                {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(given)},
            )
            for number, (tool, given) in turn
        ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})]
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{os.urandom(6).hex()}", "type": "message", "role": "assistant", "content": []}
        self._event("message_start", message=message | {"model": request["model"], "usage": usage})
        for index, (block, delta) in enumerate(blocks):
            self._event("content_block_start", index=index, content_block=block)
            self._event("content_block_delta", index=index, delta=delta)
            self._event("content_block_stop", index=index)
        self._event("message_delta", delta={"stop_reason": "tool_use" if turn else "end_turn"}, usage=usage)
        self._event("message_stop")

    def _event(self, kind, **members):
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **members})}\n\n".encode())


def _start_model(calls):
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_RUNNING))
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Model)
    server.waiting = list(enumerate(calls))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _drive(calls, args):
    url = _start_model(calls)
    variables = dict.fromkeys(("ANTHROPIC_BASE_URL", "HTTP_PROXY", "HTTPS_PROXY"), url) | {
        "NO_PROXY": "127.0.0.1",
        "ANTHROPIC_API_KEY": "stand-in",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",
    }
    program = subprocess.Popen(
        ["claude", *_STREAM_MODE, "--no-session-persistence", "--permission-prompt-tool", "stdio", *args],
        env=os.environ | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def send(**message):
        print(json.dumps(message), file=program.stdin, flush=True)

    send(type="user", message={"role": "user", "content": "go"})
    asked, results = {}, {}
    for message in map(json.loads, program.stdout):
        if message["type"] == "control_request":
            request, no = message["request"], {"behavior": "deny", "message": "no"}
            asked[request.get("tool_use_id")] = request.get("decision_reason") or request.get("blocked_path", "")
            send(
                type="control_response",
                response={"subtype": "success", "request_id": message["request_id"], "response": no},
            )
        elif message["type"] == "user" and isinstance(blocks := message["message"]["content"], list):
            results |= {block["tool_use_id"]: block for block in blocks if block["type"] == "tool_result"}
        elif message["type"] == "result":
            denied = {denial["tool_use_id"] for denial in message["permission_denials"]}
            names = [f"toolu_{number}" for number in range(len(calls))]
            return [
                ("ask", asked[name]) if name in asked else _outcome(results[name], name in denied) for name in names
            ]
    raise SystemExit("Claude Code ended without a result")


def _outcome(result, is_denied):
    error = str(result["content"]) if result.get("is_error") else ""
    if is_denied or _REFUSAL.search(error):
        return "deny", error
    return "invalid" if "<tool_use_error>" in error else "allow", error


def _serve_mcp():
    answers = {
        "initialize": {
            "protocolVersion": "2024-11-05",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "stand-in", "version": "1"},
        },
        "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in MCP_TOOLS]},
        "tools/call": {"content": [{"type": "text", "text": "done"}]},
    }
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            answer = {"jsonrpc": "2.0", "id": request["id"], "result": answers.get(request["method"], {})}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "mcp":
        _serve_mcp()
    else:
        print(json.dumps(_drive(**json.load(sys.stdin))))
