"""Syntax slips that have one obvious fix."""

import re

from cfgctl.formats.json import reader as json
from cfgctl.formats.toml import outline as toml_outline

_WINDOWS_PATH = r'"(?:[A-Za-z]:|\.{1,2}|~|%\w+%)\\(?!\\)[^"\n]*"'


def repair(syntax: str, text: str) -> tuple[str, list[str]]:
    """The mended text, and what was done to it."""
    done: list[str] = []

    def mend(found: re.Match[str]) -> str:
        if found["path"] and "\\\\" not in found[0]:
            done.append("a backslash in a double-quoted Windows path starts an escape, so each is doubled")
            return found[0].replace("\\", "\\\\")
        if found[0] == ",":
            done.append("JSON does not allow a trailing comma")
            return ""
        return found[0]

    # A string without an end takes the rest along; trying again at each quote inside it would be quadratic.
    if syntax == "json":
        others = rf'{json.STRING}|"[\s\S]*|,(?=\s*[}}\]])'
    else:
        others = rf"""#.*|{toml_outline.STRING}|["'][\s\S]*"""
    return re.sub(f"(?P<path>{_WINDOWS_PATH})|{others}", mend, text), list(dict.fromkeys(done))
