"""YAML, and the YAML header of a Markdown file. Every scalar is read as text."""

from __future__ import annotations

from typing import Any

import yaml

from cfgctl.formats.dialect import DEEPEST
from cfgctl.model import Problem

_NULLS = ("", "~", "null", "Null", "NULL")


class Mapping(dict[str, Any]):
    repeated: list[str]


def split(text: str) -> tuple[str, str] | None:
    """The header between two lines of ---, and the body."""
    lines = text.split("\n")
    if lines[0].strip() != "---":
        return None
    end = next((index for index in range(1, len(lines)) if lines[index].strip() == "---"), None)
    return (
        None
        if end is None
        else ("\n".join(line.removesuffix("\r") for line in lines[1:end]), "\n".join(lines[end + 1 :]))
    )


def load(text: str) -> Any:
    """Only the top two levels are built, so aliases cannot multiply the work. Offsets in a Problem are line numbers."""
    # libyaml recurses for each level.
    if max(text.count("["), text.count("{"), max(line.count("- ") for line in text.split("\n"))) > 10 * DEEPEST:
        raise Problem("over-limit", "the YAML has more brackets than cfgctl reads")
    try:
        return _build(yaml.compose(text, yaml.CSafeLoader), 3)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise Problem(
            "syntax", f"invalid YAML: {getattr(error, 'problem', error)}", mark.line + 1 if mark else 1
        ) from None


def _build(node: Any, levels: int) -> Any:
    if node is None or isinstance(node, yaml.ScalarNode):
        return None if node is None or (not node.style and node.value in _NULLS) else node.value
    if isinstance(node, yaml.SequenceNode):
        return [item.value for item in node.value if isinstance(item, yaml.ScalarNode)]
    built = Mapping()
    built.repeated = []
    for name, value in node.value if levels > 1 else ():
        if isinstance(name, yaml.ScalarNode):
            built.repeated += [name.value] * (name.value in built)
            built[name.value] = _build(value, levels - 1)
    return built
