"""The manual's examples are run, and its list of findings is complete."""

import doctest
import re
import shlex

import pytest

from cfgctl import programs
from cfgctl.model import Code
from tests.support.places import REPOSITORY

FINDINGS = REPOSITORY / "docs/findings.md"
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|console)\n(.*?)^```", re.M | re.S)
EXAMPLES = {
    code: (bad, good)
    for code, bad, good in re.findall(r"^## (\S+)\n.*?^- Bad: (.*?)\n- Good: (.*?)$", FINDINGS.read_text(), re.M | re.S)
}


def lay_out(world, text):
    for name, target in re.findall(r"`([^`]+)` links to `([^`]+)`", text):
        world.link(f"repo/{name}", target)
    for name, content in re.findall(r"`([^`]+)` holds `([^`]+)`", text):
        place = "home" + name[1:] if name.startswith("~") else name[1:] if name.startswith("/") else f"repo/{name}"
        world.write({place: content.replace("⏎", "\n").replace("/path/to/repo", "$ROOT/repo") + "\n"})


def codes(world, monkeypatch, example):
    lay_out(world, example)
    for name, value in re.findall(r"the shell has `(\w+)=(.*?)`", example):
        monkeypatch.setenv(name, value)
    options = re.search("checked with `(.*?)`", example)
    return [finding["code"] for finding in world.findings(*shlex.split(options[1] if options else ""))]


def test_every_code_has_examples():
    assert list(EXAMPLES) == list(map(str, Code))


@pytest.mark.parametrize("code", EXAMPLES)
def test_the_bad_example_gives_its_code(world, monkeypatch, code):
    assert code in codes(world, monkeypatch, EXAMPLES[code][0])


@pytest.mark.parametrize("code", EXAMPLES)
def test_the_good_example_gives_nothing(world, monkeypatch, code):
    assert codes(world, monkeypatch, EXAMPLES[code][1]) == []


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(world, page):
    lay_out(world, page.read_text())
    for kind, block in BLOCK.findall(page.read_text()):
        steps = (
            re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
            if kind == "console"
            else [(line, None) for line in block.splitlines()]
        )
        for command, shown in steps:
            done = world.run(*shlex.split(command, comments=True)[1:])
            assert (done.status < 2, done.err) == (True, ""), command
            if shown is not None:
                head, dots, _ = shown.partition("...\n")
                assert (done.out[: len(head)] if dots else done.out) == head


def test_the_python_examples_give_what_the_page_shows(world):
    text = (REPOSITORY / "docs/api.md").read_text()
    lay_out(world, text)
    examples = doctest.DocTestParser().get_doctest(text.replace("```", "\n"), {}, "api.md", None, 0)
    report = []
    assert doctest.DocTestRunner().run(examples, out=report.append) == (0, text.count(">>> ")), "".join(report)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_names_the_releases_that_the_catalogs_describe():
    text = (REPOSITORY / "docs/programs.md").read_text()
    assert all(program.catalog.release in text for program in programs.ALL)
