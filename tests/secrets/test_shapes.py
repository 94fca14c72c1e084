"""Secrets and harmless values as people write them. A model wrote the shapes without sight of the masking code.

In the data, ¦ breaks up each invented secret, so that no scanner takes it for a real one.
"""

import json
import os
from base64 import b64encode
from pathlib import Path

import pytest

SHAPES = json.loads(
    Path(os.environ.get("CFGCTL_SHAPES", Path(__file__).with_suffix(".json"))).read_text().replace("¦", "")
)
TABLES = {".codex/config.toml": "mcp_servers", ".claude/settings.json": "env"}


def cases(name):
    return pytest.mark.parametrize("shape", SHAPES[name], ids=[shape["name"] for shape in SHAPES[name]])


def outputs(world, shape):
    """What every command prints, with the file as the user's and as the project's. A rewrite shows it all in a diff."""
    file = shape["file"]
    world.write({f"repo/{file}": shape["text"], f"home/{file}": shape["text"]})
    program = ["--program", "codex" if "codex" in file else "claude"]
    runs = [["explain"], ["explain", "--json"], ["get"], ["files"], ["files", "--json"], ["migrate", "--unsafe"]]
    runs += [["validate", "--format", name] for name in ("text", "json", "github", "sarif")]
    runs += [["explain", TABLES.get(file, "env")], ["explain", "--command", "curl x"]]
    for argv in runs:
        done = world.run(*argv, *program)
        yield argv, done.out + done.err
    record = {"path": f"$ROOT/home/{file}", "before": None, "after": b64encode(shape["text"].encode()).decode()}
    history = {"version": 1, "command": "init", "files": [record], "folders": []}
    world.write({"home/.local/state/cfgctl/history/0000000001.json": history})
    yield ["undo"], world.run("undo", "--dry-run").out


def is_reported(world):
    return any(finding["code"] == "exposed-secret" for finding in world.findings("."))


@cases("secrets")
def test_no_command_prints_a_secret(world, shape):
    assert [argv for argv, printed in outputs(world, shape) if shape["secret"] in printed] == []


@cases("secrets")
def test_an_evident_secret_is_reported(world, shape):
    world.write({f"repo/{shape['file']}": shape["text"]})
    codes = {finding["code"] for finding in world.findings(".")}
    assert not shape["evident"] or codes & {"exposed-secret", "syntax"}


@cases("harmless")
def test_a_harmless_value_is_not_reported(world, shape):
    world.write({f"repo/{shape['file']}": shape["text"]})
    assert not is_reported(world)


@cases("harmless")
def test_models_paths_and_pins_stay_readable(world, shape):
    *_, (_, diff) = outputs(world, shape)
    assert shape["kind"] == "other" or shape["value"] in diff or json.dumps(shape["value"])[1:-1] in diff
