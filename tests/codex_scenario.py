"""A machine's Codex files and a way of starting Codex, which can be laid out in any folder."""

from dataclasses import dataclass, field
from pathlib import Path

from cfgctl.core.env import Env
from cfgctl.core.stack import Stack
from cfgctl.programs.codex import PROGRAM

SYSTEM = "etc/codex/config.toml"
MANAGED = "etc/codex/managed_config.toml"
REQUIREMENTS = "etc/codex/requirements.toml"
USER = "home/.codex/config.toml"
PROFILE = "home/.codex/work.config.toml"
PROJECT = "repo/.codex/config.toml"


@dataclass
class Scenario:
    """Names are relative to a root that stands for /. In any text, $ROOT is that root."""

    files: dict[str, str | bytes] = field(default_factory=dict)
    args: list[str] = field(default_factory=list)
    cwd: str = "repo"
    links: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)

    def lay_out(self, root: Path) -> None:
        for name in (*self.files, *self.links):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (root / name).write_bytes(content if isinstance(content, bytes) else filled(content, root).encode())
        for name, target in self.links.items():
            (root / name).symlink_to(filled(target, root))
        for folder in (self.cwd, "home"):
            (root / folder).mkdir(parents=True, exist_ok=True)

    def args_in(self, root: Path) -> list[str]:
        return [filled(word, root) for word in self.args]

    def variables_in(self, root: Path) -> dict[str, str]:
        return {name: filled(value, root) for name, value in self.variables.items()}

    def resolve(self, root: Path) -> Stack:
        variables = {"HOME": str(root / "home"), "CFGCTL_SYSTEM_ROOT": str(root), **self.variables_in(root)}
        return PROGRAM.load(Env(str(root / self.cwd), variables, self.args_in(root)))

    def __str__(self) -> str:
        lines = [f"cwd {self.cwd}, args {self.args}, variables {self.variables}, links {self.links}"]
        lines += [f"--- {name}\n{content!s}".rstrip() for name, content in self.files.items()]
        return "\n".join(lines)


def filled(text: str, root: Path) -> str:
    return text.replace("$ROOT", str(root))
