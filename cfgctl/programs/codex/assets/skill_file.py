"""What Codex makes of one skill's SKILL.md and agents/openai.yaml."""

import re
from typing import Any

from cfgctl.formats import frontmatter
from cfgctl.formats.frontmatter import Nullable
from cfgctl.model import Code, Problem
from cfgctl.programs.codex.assets.common import decoded

_TEXT = Nullable(str)
_HEADER = {"name": _TEXT, "description": _TEXT, "metadata": {"short-description": _TEXT}}
_INTERFACE = ("display_name", "short_description", "icon_small", "icon_large", "brand_color", "default_prompt")
_TOOL = ("type", "value", "description", "transport", "command", "url")
_PRODUCTS = ("codex", "chatgpt", "atlas", "CODEX", "CHATGPT", "ATLAS")
_OPTIONS = {
    "interface": Nullable(dict.fromkeys(_INTERFACE, _TEXT)),
    "dependencies": Nullable({"tools": [dict.fromkeys(_TOOL, _TEXT)]}),
    "policy": Nullable({"allow_implicit_invocation": Nullable(bool), "products": [_PRODUCTS]}),
}


def name(content: bytes, folder: str, longest: int) -> str:
    """The name of a skill that loads."""
    text = decoded(content)
    parts = frontmatter.split(text)
    if not parts:
        hint = "Save it without a byte order mark." if text.startswith("\ufeff") else "Line 1 must be ---."
        raise Problem(Code.SYNTAX, "it does not start with YAML front matter between two lines of ---", hint=hint)
    header = _header(parts[0])
    if not _one_line(header.get("description")):
        hint = "Add a line such as description: What it does."
        raise Problem(Code.SYNTAX, "the front matter has no description", hint=hint)
    chosen = _one_line(header.get("name")) or _one_line(folder)
    if len(chosen) > longest:
        raise Problem(Code.SYNTAX, f"the name is longer than {longest} characters")
    return chosen


def is_for_codex(options: bytes) -> bool:
    policy = frontmatter.load(decoded(options), _OPTIONS).get("policy") or {}
    return "codex" in map(str.lower, policy.get("products") or ["codex"])


def _one_line(text: str | None) -> str:
    # Python alone counts four control characters as white space.
    return " ".join(re.findall(r"[\S\x1c-\x1f]+", text or ""))


def _header(text: str) -> Any:
    try:
        return frontmatter.load(text, _HEADER)
    except Problem as problem:
        if problem.code == Code.OVER_LIMIT:
            raise
    try:
        return frontmatter.load(_with_quotes(text), _HEADER)
    except Problem as problem:
        raise Problem(problem.code, problem.message, hint=problem.hint, line=problem.line + 1) from None


def _with_quotes(header: str) -> str:
    """Codex's second try: it quotes plain values that YAML would take for structure."""
    lines = header.split("\n")
    block_indent = None
    for index, line in enumerate(lines):
        indent = len(line) - len(line.lstrip(" "))
        if block_indent is not None and (not line.strip() or indent > block_indent):
            continue
        key, _, rest = line.partition(":")
        value = re.split(r"\s#", rest)[0].strip() if key.strip() and rest[:1].isspace() else ""
        block_indent = indent if value.startswith(("|", ">")) else None
        if value and value[0] not in "|>'\"" and _needs_quotes(value):
            quoted = value.replace("'", "''")
            lines[index] = key + ":" + rest.rstrip().replace(value, f"'{quoted}'", 1)
    return "\n".join(lines)


def _needs_quotes(value: str) -> bool:
    if re.search(r":\s", value):
        return True
    try:
        if value[0] in "[{@`":
            frontmatter.load(value, None)
    except Problem:
        return True
    return False
