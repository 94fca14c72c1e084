"""Turning custom prompts, which Codex no longer reads, into skills."""

import os
import re
from collections.abc import Iterator
from functools import partial

from cfgctl.edit.plan import Change
from cfgctl.migrate.proposals import Proposal
from cfgctl.model import Problem, Refused, Scope, Tier, keys
from cfgctl.programs.codex import places
from cfgctl.programs.codex.assets import skills
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.resolve import Origin
from cfgctl.system import Env

_ONLY_ON_REQUEST = b"policy:\n  allow_implicit_invocation: false\n"


def proposals(stack: CodexResolution) -> Iterator[Proposal]:
    env = stack.env
    folder = os.path.join(places.personal_folder(env), "prompts")
    names = [name for name in env.names(folder) if name.endswith(".md") and env.is_file(os.path.join(folder, name))]
    taken = {skill.name for skill in skills.assets(stack) if skill.loaded} if names else set()
    for name in names:
        slug, path = skills.slug(name[:-3]), os.path.join(folder, name)
        origin, target = Origin(Scope.USER, path=path), os.path.join(env.home, ".agents", "skills", slug)
        made = env.text(os.path.join(target, skills.NAME))
        if _marker(name) in made:
            continue
        if not slug or slug in taken or _is_in_use(env, target):
            why = "Custom prompts are no longer read, and a skill cannot take this name; rename the file."
            yield Proposal(Tier.MANUAL, origin, why)
        else:
            why = f"Custom prompts are no longer read: this one becomes the skill ${slug}, and the original stays."
            yield Proposal(Tier.UNSAFE, origin, why, build=partial(_convert, path, target))


def _is_in_use(env: Env, folder: str) -> bool:
    """Empty folders and hidden files, such as a write that was cut off leaves, make no skill."""
    paths = (os.path.join(folder, name) for name in env.names(folder) if not name.startswith("."))
    has_content = any(os.path.basename(path) != "agents" or _is_in_use(env, path) for path in paths)
    return has_content or env.exists(os.path.join(folder, skills.NAME))


def _marker(name: str) -> str:
    return f"  from-prompt: {keys.string(name)}\n"


def _convert(path: str, target: str, env: Env, _: list[Origin]) -> list[Change]:
    from cfgctl.formats import frontmatter

    if _is_in_use(env, target):
        raise Refused("another prompt takes the same name")
    try:
        text = (env.read(path) or b"").decode("utf-8-sig")
    except (Problem, UnicodeDecodeError):
        raise Refused("the prompt cannot be read as UTF-8") from None
    header, body = frontmatter.split(text) or ("", text)
    # A prompt's header was read line by line, not as YAML.
    fields = {
        name.strip().lower().replace("_", "-"): value.strip().strip("\"'")
        for name, _, value in (line.partition(":") for line in header.split("\n"))
    }
    slug = os.path.basename(target)
    description = fields.get("description") or f"Runs the {slug} prompt."
    lead = f"---\nname: {keys.string(slug)}\ndescription: {keys.string(description)}\n"
    lead += f"metadata:\n{_marker(os.path.basename(path))}---\n"
    if re.search(r"\$(?:[1-9]|[A-Z])", body.replace("$$", "")):
        usage = f" Expected: {fields['argument-hint']}" if fields.get("argument-hint") else ""
        lead += (
            f"The user's text after `${slug}` fills the placeholders below: `$1` to `$9` are its words, "
            f"`$ARGUMENTS` is all of it, and `$NAME` is the value given as `NAME=value`.{usage}\n\n"
        )
    options = Change(os.path.join(target, "agents", "openai.yaml"), None, _ONLY_ON_REQUEST)
    return [options, Change(os.path.join(target, skills.NAME), None, (lead + body).encode())]
