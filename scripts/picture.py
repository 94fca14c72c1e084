"""Draw docs/explain.svg from a real run of cfgctl on a terminal: python -m scripts.picture."""

import io
import re
import sys
import tempfile
from pathlib import Path

import pexpect  # type: ignore[import-untyped]
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

REPOSITORY = Path(__file__).resolve().parent.parent
COLUMNS = 80
COMMAND = ("explain", "approval_policy")
FILES = {
    "home/etc/codex/config.toml": 'approval_policy = "never"\n',
    "home/.codex/config.toml": 'sandbox_mode = "workspace-write"\napproval_policy = "on-request"\n',
    "home/shop/.codex/config.toml": '# Shared by the team\napproval_policy = "never"\n',
    "home/shop/.git/HEAD": "ref: refs/heads/main\n",
}
_THEME = TerminalTheme(
    background=(13, 17, 23),
    foreground=(230, 237, 243),
    normal=[(72, 79, 88), (255, 123, 114), (63, 185, 80), (210, 153, 34), (88, 166, 255), (188, 140, 255),
            (57, 197, 207), (177, 186, 196)],
)  # fmt: skip
# rich's own template fetches a web font.
_TEMPLATE = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" xml:space="preserve">
<title>The output of cfgctl explain</title>
<style>
.{unique_id}-matrix {{
    font-family: Menlo, "DejaVu Sans Mono", Consolas, "Liberation Mono", monospace;
    font-size: {char_height}px;
    white-space: pre;
}}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g>
</g>
</svg>
"""


def terminal_output() -> str:
    """As cfgctl prints it, but with the scratch folder taken out of its paths."""
    # A short name, since it counts when cfgctl wraps its lines.
    with tempfile.TemporaryDirectory(prefix="", dir="/tmp") as scratch:
        root = Path(scratch).resolve()
        for name, text in FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        # Under the home folder /etc is printed as ~/etc, so the columns are as wide as on a real machine.
        variables = {"HOME": root / "home", "CFGCTL_SYSTEM_ROOT": root / "home", "PYTHONPATH": REPOSITORY}
        with pexpect.spawn(
            sys.executable,
            ["-m", "cfgctl", *COMMAND],
            cwd=root / "home/shop",
            env={"TERM": "xterm-256color", "LANG": "C.UTF-8"} | {name: str(path) for name, path in variables.items()},
            dimensions=(50, COLUMNS),
            encoding="utf-8",
        ) as child:
            output: str = child.read()
    if child.exitstatus:
        raise RuntimeError(f"cfgctl failed: {output}")
    output = re.sub(r"~(/etc/[\w./:]+)", r"\1 ", output)
    return output.replace("\r\n", "\n").replace(f"{root}/home", "/home/you").rstrip()


def picture() -> str:
    console = Console(width=COLUMNS, record=True, file=io.StringIO(), force_terminal=True)
    console.print(Text.assemble(("~/shop $ ", "dim"), (" ".join(("cfgctl", *COMMAND)), "bold")))
    console.print(Text.from_ansi(terminal_output()))
    svg = console.export_svg(title="", theme=_THEME, code_format=_TEMPLATE, font_aspect_ratio=0.602, unique_id="cfgctl")
    # With spaces preserved, the line breaks that rich leaves inside text would be drawn.
    return re.sub(r"<text[^>]*>\n</text>", "\n", svg)


if __name__ == "__main__":
    (REPOSITORY / "docs").mkdir(exist_ok=True)
    (REPOSITORY / "docs/explain.svg").write_text(picture(), encoding="utf-8")
