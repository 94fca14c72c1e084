"""Which releases the catalogs describe, and where the installed programs are."""

import json
import os
from pathlib import Path

import platformdirs

NPM_PACKAGES = {"codex": "@openai/codex", "claude": "@anthropic-ai/claude-code"}
FOLDER_VARIABLE = "CFGCTL_REAL_PROGRAMS"


def catalog_folder(program: str) -> Path:
    return Path(__file__).resolve().parents[2] / "cfgctl" / "programs" / program / "catalog"


def programs_folder() -> Path:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).resolve() if chosen else platformdirs.user_cache_path("cfgctl") / "real-programs"


def pinned_release(program: str) -> str:
    rows = json.loads((catalog_folder(program) / "config.json").read_bytes())
    return str(rows[""]["release"])


def installed_release(program: str, folder: Path | None = None) -> str | None:
    folder = folder or programs_folder()
    if not (folder / "bin" / program).exists():
        return None
    manifest = folder / "node_modules" / NPM_PACKAGES[program] / "package.json"
    return str(json.loads(manifest.read_bytes())["version"])


def pinned_releases_installed() -> bool:
    return all(installed_release(program) == pinned_release(program) for program in NPM_PACKAGES)
