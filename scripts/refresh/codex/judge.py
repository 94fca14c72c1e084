"""Show Codex one document after another and collect its complaints."""

import json
import re
from typing import Any

from scripts.real.codex import AppServer, RefusedError
from scripts.real.sandbox import Sandbox

_FILES = {"config": "home/.codex/config.toml", "requirements": "etc/codex/requirements.toml"}
_LOCATION = re.compile(r"\nin `.*|:\d+:\d+(?=:)", re.DOTALL)
# serde's words for a value of the wrong shape. Other complaints come from rules that run once the shape is right.
_WRONG_SHAPE = re.compile(
    r"invalid (type|length|value:)|unknown (variant|field)|did not match any variant|wanted (exactly|string)"
)


class Judge:
    def __init__(self, sandbox: Sandbox, server: AppServer, catalog_name: str) -> None:
        self._sandbox = sandbox
        self._server = server
        self._catalog_name = catalog_name

    def complaint(self, document: dict[str, Any]) -> str:
        """The error without its location, or "" for a good document."""
        text = "".join(f"{json.dumps(name)}={toml_value(value)}\n" for name, value in document.items())
        path = self._sandbox.write(_FILES[self._catalog_name], text)
        try:
            if self._catalog_name == "config":
                self._server.read_config(layers=False)
            else:
                self._server.read_requirements()
        except RefusedError as error:
            if not self._server.running:
                raise
            return _LOCATION.sub("", str(error))
        finally:
            path.unlink()
        return ""


def is_wrong_shape(complaint: str) -> bool:
    return bool(_WRONG_SHAPE.search(complaint))


def is_vague(complaint: str) -> bool:
    """An untagged enum hides what is wrong inside it."""
    return "did not match any variant" in complaint


def expected_words(complaint: str) -> list[str]:
    """The fields or variants that an error offers instead of an unknown one."""
    offer = re.search(r"(?:unknown|unsupported) [\w ]+ `.*?`[,;] expected (.*)", complaint)
    return re.findall(r"`(.*?)`", offer[1]) if offer else []


def missing_field(complaint: str) -> str | None:
    found = re.search(r"missing field `(.*?)`", complaint)
    return found[1] if found else None


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f'"{name}"={toml_value(member)}' for name, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(toml_value, value)) + "]"
    return json.dumps(value)
