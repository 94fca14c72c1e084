"""Time one process. A script of its own, which reads a job as JSON and prints the result as JSON.

It can be started inside a sandbox, whose set-up is then not timed. It imports little, because Linux counts a parent's
memory into the peak of its child.
"""

import json
import os
import signal
import sys
import termios
import time

TIMEOUT_SECONDS = 120
_GRACE_SECONDS = 5
_KEPT_BYTES = 1000

Result = dict[str, float | str]


def _start(argv: list[str], stdin: int, stdout: int, stderr: int) -> int:
    streams = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate((stdin, stdout, stderr))]
    pid = os.posix_spawnp(argv[0], argv, os.environ, file_actions=streams)
    os.close(stdout)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(pid, signal.SIGKILL))
    signal.alarm(TIMEOUT_SECONDS)
    return pid


def _drain(reader: int) -> bytes:
    """The end of the output."""
    tail = b""
    try:
        while chunk := os.read(reader, 1 << 16):
            tail = (tail + chunk)[-_KEPT_BYTES:]
    except OSError:  # how a terminal says that its other side is closed
        pass
    return tail


def until_exit(argv: list[str], on_terminal: bool) -> Result:
    reader, writer = os.openpty() if on_terminal else os.pipe()
    if on_terminal:
        termios.tcsetwinsize(writer, (40, 100))
    nothing = os.open(os.devnull, os.O_RDONLY)
    started = time.perf_counter()
    pid = _start(argv, nothing, writer, writer)
    tail = _drain(reader)
    _, status, usage = os.wait4(pid, 0)
    wall = time.perf_counter() - started
    if status:
        return {"failure": f"status {os.waitstatus_to_exitcode(status)}: {tail.decode(errors='replace')}"}
    return {"wall": wall, "cpu": usage.ru_utime + usage.ru_stime, "peak": usage.ru_maxrss * 1024}


def until_reply(argv: list[str], dialogue: list[list[str]]) -> Result:
    """Each turn is a request, and a text that marks the line of a successful reply."""
    (their_stdin, requests), (reader, their_stdout) = os.pipe(), os.pipe()
    with open(reader, "rb") as replies:
        started = time.perf_counter()
        pid = _start(argv, their_stdin, their_stdout, sys.stderr.fileno())
        for request, mark in dialogue:
            os.write(requests, request.encode())
            if not any(mark.encode() in line for line in replies):
                return {"failure": f"no reply with {mark}"}
        result: Result = {"wall": time.perf_counter() - started, "cpu": _cpu_so_far(pid), "peak": _peak_so_far(pid)}
        # Killed at once, it could leave a lock behind for its next run to wait on.
        os.close(requests)
        signal.alarm(_GRACE_SECONDS)
    os.waitpid(pid, 0)
    return result


def _cpu_so_far(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid gives on Linux; Python lacks the call


def _peak_so_far(pid: int) -> int:
    with open(f"/proc/{pid}/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


if __name__ == "__main__":
    job = json.load(sys.stdin)
    if job["dialogue"]:
        print(json.dumps(until_reply(job["argv"], job["dialogue"])))
    else:
        print(json.dumps(until_exit(job["argv"], job["on_terminal"])))
