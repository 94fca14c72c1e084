"""cfgctl against the real Claude Code. Run with -s to see how much was compared.

CFGCTL_LIVE_STACKS is the number of random stacks in each test, and CFGCTL_LIVE_SEED the first seed.
"""

import json
import os
from collections import Counter

import pytest

from tests.live.claude.agreement import disagreements, disagreements_on_rereading
from tests.live.claude.stacks import MANAGED, STARTED_BEFORE, STATE, USER, random_scenario
from tests.support.world import Scenario

STACKS = int(os.environ.get("CFGCTL_LIVE_STACKS", "300"))
FIRST_SEED = int(os.environ.get("CFGCTL_LIVE_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + STACKS)

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "lone-cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "two-boms": lambda text: ("\ufeff" + text).encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "latin-1": lambda text: text.encode("latin-1"),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "empty": lambda text: b"",
    "blank": lambda text: b" \r\n",
    "only-a-bom": lambda text: b"\xef\xbb\xbf",
    "null": lambda text: b"null",
    "list": lambda text: b"[]",
}
IN_PLACE_OF_A_FILE = {
    "folder": lambda path: path.mkdir(),
    "link-loop": lambda path: path.symlink_to(path.name),
    "dangling-link": lambda path: path.symlink_to("nowhere"),
}
SETTINGS = {"language": "français", "permissions": {"allow": ["Bash(café *)"], "deny": ["Read(./clé)"]}}


def test_random_stacks_each_in_a_new_run():
    tally = Counter()
    found = [(seed, text) for seed in SEEDS for text in disagreements(random_scenario(seed), tally)]
    print(dict(tally))
    assert not found, "\n".join(map(str, found))
    assert tally["values"] > 0


def test_random_stacks_read_again_by_one_run():
    tally, places = Counter(), ("repo", "repo/sub", "tree", "home")
    found = [
        (cwd, *difference)
        for index, cwd in enumerate(places)
        for difference in disagreements_on_rereading(SEEDS[index :: len(places)], cwd, tally)
    ]
    print(dict(tally))
    assert not found, "\n".join(map(str, found))
    assert tally["values"] > 0


def _scenario(name, content, cwd="repo"):
    """A trusted project with settings, and one file that is out of the ordinary."""
    state = STARTED_BEFORE | {"projects": {f"$ROOT/{cwd}": {"hasTrustDialogAccepted": True}}}
    files = {STATE: state, f"{cwd}/.claude/settings.json": SETTINGS, name: content}
    args = ["--settings", f"$ROOT/{name}"] if name == "given.json" else []
    return Scenario({name: content for name, content in files.items() if content is not None}, args, cwd)


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("name", [USER, MANAGED, "given.json"])
def test_settings_as_people_save_them(name, form):
    text = json.dumps(
        {"outputStyle": "Détaillé", "permissions": {"ask": ["Edit(été/**)"]}}, indent=2, ensure_ascii=False
    )
    assert disagreements(_scenario(name, SAVED_AS[form](text + "\n")), Counter()) == []


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_state_file_as_people_save_it(form):
    def save(root):
        state = STARTED_BEFORE | {"note": "é", "projects": {f"{root}/repo": {"hasTrustDialogAccepted": True}}}
        (root / STATE).write_bytes(SAVED_AS[form](json.dumps(state, indent=2, ensure_ascii=False) + "\n"))

    assert disagreements(_scenario(USER, {}), Counter(), save) == []


@pytest.mark.parametrize("what", IN_PLACE_OF_A_FILE)
@pytest.mark.parametrize("name", [USER, STATE, MANAGED, "etc/claude-code/managed-settings.d/a.json", "given.json"])
def test_something_else_in_the_place_of_a_file(name, what):
    def place(root):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        IN_PLACE_OF_A_FILE[what](root / name)

    assert disagreements(_scenario(name, None), Counter(), place) == []


@pytest.mark.parametrize("locale", ["C", "tr_TR.UTF-8", "fr_FR.ISO-8859-1"])
@pytest.mark.parametrize("cwd", ["my project", "caf\u00e9/\u65e5\u672c", "cafe\u0301"])
def test_folder_names_and_locales(cwd, locale):
    scenario = _scenario(USER, {"model": "OPUS", "permissions": {"deny": ["invoke", "Ignored"]}}, cwd)
    scenario.variables = {"LANG": locale, "LC_ALL": locale}
    assert disagreements(scenario, Counter()) == []
