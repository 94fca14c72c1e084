"""Install the real programs from npm: python -m scripts.real.install [DIR] [--codex RELEASE] [--claude RELEASE]."""

import argparse
import platform
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from scripts.real.releases import FOLDER_VARIABLE, NPM_PACKAGES, installed_release, pinned_release, programs_folder

# Linking the native executables saves a start of Node.js on every run.
EXECUTABLES = {
    "codex": "@openai/codex-linux-*/vendor/*/*/codex",
    "claude": "@anthropic-ai/claude-code-linux-*/claude",
}


def install(folder: Path, releases: Mapping[str, str]) -> None:
    """Make FOLDER/bin/PROGRAM the given release (a version or an npm tag) of each program."""
    missing = {name: release for name, release in releases.items() if installed_release(name, folder) != release}
    if not missing:
        return
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    packages = [f"{NPM_PACKAGES[program]}@{release}" for program, release in missing.items()]
    options = ["--ignore-scripts", "--save-exact", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(["npm", "install", *options, "--prefix", str(folder), *packages], check=True)
    for program in missing:
        link = folder / "bin" / program
        link.unlink(missing_ok=True)
        link.symlink_to(".." / _executable(folder, program).relative_to(folder))


def _executable(folder: Path, program: str) -> Path:
    found = sorted((folder / "node_modules").glob(EXECUTABLES[program]))
    if not found:
        raise FileNotFoundError(f"npm installed no Linux executable of {program} under {folder}")
    # npm may install a build for each C library; the name of the musl one ends in -musl.
    host_has_musl = platform.libc_ver()[0] != "glibc"
    return max(found, key=lambda path: path.parent.name.endswith("-musl") == host_has_musl)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.real.install", description="Install the real programs.")
    parser.add_argument("folder", nargs="?", type=Path, help=f"default: ${FOLDER_VARIABLE}, else a cache folder")
    parser.add_argument("--only", choices=list(NPM_PACKAGES), help="leave the other program as it is")
    for program in NPM_PACKAGES:
        parser.add_argument(f"--{program}", metavar="RELEASE", help="a version or 'latest'; default: the catalog's")
    options = parser.parse_args()
    folder = (options.folder or programs_folder()).resolve()
    programs = [options.only] if options.only else list(NPM_PACKAGES)
    try:
        install(folder, {program: getattr(options, program) or pinned_release(program) for program in programs})
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot install the real programs: {error}")
    for program in programs:
        print(f"{folder / 'bin' / program} is {installed_release(program, folder)}")


if __name__ == "__main__":
    main()
