"""Read(…) and Edit(…) rules: gitignore patterns, in any letter case, under one of four anchors.

Matched name by name: gitignore libraries build one regular expression, which takes exponential time on many stars.
"""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from cfgctl.model import Scope
from cfgctl.programs.claude import places
from cfgctl.programs.claude.permissions.ruling import Rule
from cfgctl.system import Env, inside

_SPECIAL = re.compile(r"[*?\[\\]")
_TOKEN = re.compile(r"\\.|\[[^\[\]]+\]|.", re.S)


class Pattern:
    def __init__(self, rule: Rule, anchor: str, text: str, lifts: bool) -> None:
        self.rule, self.anchor, self.lifts = rule, anchor.lower(), lifts
        text = text.lower() if text.endswith("\\ ") else text.lower().rstrip(" ")
        is_rooted = "/" in text.rstrip("/")
        if text.endswith("/**") and text != "/**":
            text = text[:-3]
            # A deny or ask rule for one folder name holds at any depth, an allow rule only at the top.
            is_rooted = "/" in text or rule.list_name == "allow"
        self._only_folders = text.endswith("/")
        names = [name for name in text.split("/") if name]
        self._names = names if is_rooted or not names else ["**", *names]
        self._telltale = max(re.split(r"[*?/]", re.split(r"[\[\\]", text)[0]), key=len)

    def depths(self, path: str) -> set[int]:
        """How many names below the anchor each match is: the path itself, or a folder above it."""
        if self._telltale not in path or not inside(path, self.anchor):
            return set()
        steps = [step for step in path[len(self.anchor) :].split(os.sep) if step]
        reached = {0}
        for position, name in enumerate(self._names, 1):
            if name == "**":
                reached = set(range(min(reached) + (position == len(self._names)), len(steps) + 1))
            else:
                reached = {depth + 1 for depth in reached if depth < len(steps) and _fits(steps[depth], name)}
            if not reached:
                break
        return reached - {0, len(steps) if self._only_folders else 0}


def _fits(name: str, pattern: str) -> bool:
    if not _SPECIAL.search(pattern):
        return name == pattern
    tokens = _TOKEN.findall(pattern)
    return "[" not in tokens and fnmatchcase(name, "".join(map(_for_fnmatch, tokens)))


def _for_fnmatch(token: str) -> str:
    if token.startswith("[!"):  # Claude Code has no negated sets: ! and ^ are members
        return f"[{token[2:-1]}!]" if len(token) > 3 else "!"
    if token.startswith("\\") and len(token) == 2:
        return f"[{token[1]}]" if token[1] in "*?[" else token[1]
    return token


def patterns(env: Env, rule: Rule) -> Iterator[Pattern]:
    content = rule.content or ""
    if content.startswith("//"):
        anchor, text = os.sep, content[1:]
    elif content.startswith("~/"):
        anchor, text = env.home, content[1:]
    elif content.startswith("/"):
        anchor, text = _settings_anchor(env, rule), content
    else:
        text = content.removeprefix("./")
        yield Pattern(rule, env.cwd, text.removeprefix("!"), text.startswith("!"))
        return
    yield Pattern(rule, anchor, text, False)
    # A rule that names a link also guards the link's target.
    special = _SPECIAL.search(text)
    literal = text[: special.start()].rpartition("/")[0] if special else text.rstrip("/")
    if rule.list_name != "allow" and "/../" not in f"{literal}/" and "/./" not in f"{literal}/":
        written = env.absolute(anchor + literal).replace("//", "/")
        if (real := env.real(written)) != written:
            yield Pattern(rule, os.sep, _SPECIAL.sub(r"\\\g<0>", real) + text[len(literal) :], False)


def _settings_anchor(env: Env, rule: Rule) -> str:
    if rule.layer.name == Scope.USER:
        return places.personal_folder(env)
    return os.path.dirname(rule.layer.path) if rule.layer.name == Scope.CLI and rule.layer.path else env.cwd


def matching(candidates: list[Pattern], path: str) -> list[Rule]:
    """As in gitignore, !pattern lifts earlier patterns of its file, but nothing under a folder that stays matched."""
    path = path.lower()
    standing: dict[tuple[object, ...], list[Rule]] = {}
    for pattern in candidates:
        for depth in pattern.depths(path):
            held = standing.setdefault((pattern.rule.layer, pattern.rule.list_name, pattern.anchor, depth), [])
            if pattern.lifts:
                held.clear()
            else:
                held.append(pattern.rule)
    return list(dict.fromkeys(rule for held in standing.values() for rule in held))
