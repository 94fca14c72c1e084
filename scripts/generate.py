"""Write man/ and completions/ from the app: python -m scripts.generate."""

from pathlib import Path

from cfgctl.cli.completion import SCRIPTS
from scripts import manual

REPOSITORY = Path(__file__).resolve().parent.parent
COMPLETION_FILES = {"bash": "cfgctl.bash", "zsh": "_cfgctl", "fish": "cfgctl.fish"}


def folders() -> dict[str, dict[str, str]]:
    """The text of each file, by folder and name."""
    return {"man": manual.pages(), "completions": {COMPLETION_FILES[shell]: text for shell, text in SCRIPTS.items()}}


def main() -> None:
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
