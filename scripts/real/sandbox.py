"""A scratch folder in which a program runs with no network, its own home and its own /etc. Linux only."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from scripts.real.releases import programs_folder

TIMEOUT_SECONDS = 120

# The process namespace ends whatever the program started when the program ends.
_UNSHARE = ("unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
# A bind mount, unlike an overlay, hides the host's managed settings and shows later edits to a running program.
# /tmp is read-only but for the root: the programs' own sandboxes leave a /tmp/.git, which changes others' answers.
_ENTER = (
    '/bin/mount -n --bind "$1/etc" /etc && /bin/mount -n --bind "$1" "$1" && /bin/mount -n --rbind -o ro /tmp /tmp'
    ' && cd "$PWD" && shift && exec /usr/bin/env -i "$@"'
)


class Sandbox:
    """ROOT/home is the home folder and ROOT/etc is /etc. The rest of the disk is not protected.

    Both programs start commands that their configuration names, so give them only files that you wrote.
    Set `cwd` (relative to the root), `env` and `args` (put before each question's own) at any time.
    """

    def __init__(
        self,
        files: Mapping[str, str | bytes] | None = None,
        *,
        root: Path | None = None,
        cwd: str = "repo",
        env: Mapping[str, str] | None = None,
        args: Sequence[str] = (),
    ) -> None:
        self._owns_root = root is None
        self.root = Path(root or tempfile.mkdtemp(prefix="cfgctl-real-")).resolve()
        self.cwd = cwd
        self.env = dict(env or {})
        self.args = list(args)
        for name, content in (files or {}).items():
            self.write(name, content)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._owns_root:
            shutil.rmtree(self.root, ignore_errors=True)

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def outside(self, path: str) -> Path:
        """Where a path that the program reported is on the real disk."""
        return self.root / path.lstrip("/") if Path(path).is_relative_to("/etc") else Path(path)

    def run(self, program: str, *args: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.command_line(program, *args),
            cwd=self.root / self.cwd,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )

    def start(self, program: str, *args: str) -> subprocess.Popen[bytes]:
        """Start a program to talk to."""
        command = self.command_line(program, *args)
        with (self.root / "tmp" / "stderr").open("wb") as log:
            pipe = subprocess.PIPE
            return subprocess.Popen(command, cwd=self.root / self.cwd, stdin=pipe, stdout=pipe, stderr=log)

    def standard_error(self) -> str:
        """What the program last started with `start` has written there."""
        return (self.root / "tmp" / "stderr").read_text(errors="replace")

    def command_line(self, program: str, *args: str) -> list[str]:
        """The sealed form of a command, to be started in ROOT/cwd."""
        executable = programs_folder() / "bin" / program
        if not executable.exists():
            raise FileNotFoundError(f"{executable} is missing: run python -m scripts.real.install")
        for folder in ("home", "etc", "tmp", self.cwd):
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        env = {
            "PATH": f"{executable.parent}:/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "HOME": self.root / "home",
            "TMPDIR": self.root / "tmp",
            **self.env,
        }
        unshare = [*_UNSHARE, "--map-root-user"] if os.geteuid() else _UNSHARE
        enter = ["/bin/sh", "-c", _ENTER, "sealed", str(self.root)]
        return [*unshare, *enter, *(f"{name}={value}" for name, value in env.items()), program, *self.args, *args]
