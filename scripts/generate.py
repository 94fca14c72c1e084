"""Write man/, completions/ and the pre-commit pattern from the app: python -m scripts.generate."""

from pathlib import Path

from cfgctl import programs
from cfgctl.cli.completion.scripts import SCRIPTS
from scripts import manual

REPOSITORY = Path(__file__).resolve().parent.parent
HOOK = REPOSITORY / ".pre-commit-hooks.yaml"
COMPLETION_FILES = {"bash": "cfgctl.bash", "zsh": "_cfgctl", "fish": "cfgctl.fish"}


def folders() -> dict[str, dict[str, str]]:
    """The text of each file, by folder and name."""
    return {"man": manual.pages(), "completions": {COMPLETION_FILES[shell]: text for shell, text in SCRIPTS.items()}}


def hook_file() -> str:
    """The pre-commit hook, with the pattern of every kind of file that the programs register."""
    lead, _, _ = HOOK.read_text().partition("  files: |\n")
    patterns = dict.fromkeys(path for program in programs.ALL for kind in program.kinds for path in kind.paths)
    return lead + "  files: |\n    (?x)(^|/)(\n      " + "\n      | ".join(patterns) + "\n    )$\n"


def main() -> None:
    HOOK.write_text(hook_file(), newline="\n")
    for name, files in folders().items():
        folder = REPOSITORY / name
        folder.mkdir(exist_ok=True)
        for stale in folder.iterdir():
            if stale.name not in files:
                stale.unlink()
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8", newline="\n")
        print(f"{name}/: {len(files)} files")


if __name__ == "__main__":
    main()
