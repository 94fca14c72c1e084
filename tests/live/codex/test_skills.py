"""The real Codex on the tables of skills, and against cfgctl on generated front matter."""

from tests.live.codex.session import Codex, glued
from tests.programs.codex.cases.common import loaded
from tests.programs.codex.cases.skills import SKILL_FILES, SKILLS, fenced


def skill_verdicts(codex):
    listing = codex.listing("skills")
    return codex.skills(), sorted(codex.relative(error["path"]) for error in listing["errors"])


def test_skill_files(world):
    rows = {f"{SKILLS}{number}/folder/SKILL.md": row for number, row in enumerate(SKILL_FILES)}
    for path, (text, options, _, _) in rows.items():
        world.write({path: text, path.replace("SKILL.md", "agents/openai.yaml"): options})
    with Codex(world) as codex:
        names, broken = skill_verdicts(codex)
    assert [row for path, row in rows.items() if (names.get(path), path in broken) != row[2:]] == []


def test_generated_front_matter(world, chance):
    starts = ["name: ", "description: ", "description: ", "metadata:\n  ", "x: ", "  short-description: ", "", "- "]
    pieces = [*"aaab    :#[]{},'\"|>&*!@`-?~%\t\\é", ": ", " #", "\n ", "\n", "null", "\r"]
    for number in range(1500):
        lines = [chance.choice(starts) + glued(chance, pieces, 5) for _ in range(chance.randint(1, 2))]
        lines.insert(chance.randint(0, 2), "description: d" * ("description" not in str(lines)))
        world.write({f"{SKILLS}{number}/SKILL.md": fenced("\n".join(lines))})
    ours = loaded(world, "skills")
    with Codex(world) as codex:
        theirs = codex.skills()
    assert {world.read(path): theirs.get(path) for path, _ in ours.items() ^ theirs.items()} == {}
