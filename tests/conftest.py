"""Every test gets a world of its own: a home, a repository and system folders under one temporary root."""

import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.places import REPOSITORY
from tests.support.world import World

settings.register_profile("quick", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("quick")


@pytest.fixture
def bare_world(tmp_path, monkeypatch):
    """It has only a home folder."""
    made = World(tmp_path).mkdir("home")
    kept = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "PYTHONPATH": str(REPOSITORY)}
    for name in list(os.environ):
        if not name.startswith("PYTEST"):
            monkeypatch.delenv(name)
    for name, value in (kept | made.isolation).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def world(bare_world, monkeypatch):
    """The test starts in an empty checkout."""
    bare_world.write({"repo/.git/HEAD": "ref: refs/heads/main\n"})
    monkeypatch.chdir(bare_world.root / "repo")
    return bare_world
