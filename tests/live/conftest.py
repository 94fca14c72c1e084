"""These tests ask the real programs. Without them they are skipped, unless CFGCTL_LIVE=required."""

import os

import pytest

from scripts.real.releases import FOLDER_VARIABLE, pinned_releases_installed, programs_folder

PROGRAMS = programs_folder()


@pytest.fixture(autouse=True, scope="session")
def real_programs():
    if not pinned_releases_installed():
        stop = pytest.fail if os.environ.get("CFGCTL_LIVE") == "required" else pytest.skip
        stop("the pinned programs are not installed: run python -m scripts.real.install")


@pytest.fixture
def world(world, monkeypatch):
    """A world's own home and variables would hide where the programs are."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(PROGRAMS))
    return world
