"""Finding and loading .rules files. One error in any of them discards them all."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator

from cfgctl import keys
from cfgctl.core.assets import Asset
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding
from cfgctl.core.shapes import counted
from cfgctl.core.stack import Stack
from cfgctl.model import Problem
from cfgctl.programs.codex import places
from cfgctl.programs.codex.files import NO_SESSION, is_distrusted, rejected
from cfgctl.programs.codex.rule_calls import Policy, Rule

_DISCARDED = "Codex discards every rules file, forbidden rules included"
# The prefixes, in lower case, that Codex holds too broad to allow.
_BROAD = (
    r"(/bin/)?(ba|z)?sh( -l?c)?|(da|fi|k)sh( -c)?|cmd(\.exe)?( /[ck])?|pwsh( -(ec?|f))?"
    r"|(powershell(\.exe)?|pwsh)( -(c|command|encodedcommand|file))?"
    r"|(bun|julia|lua|node|nodejs|perl|ruby)( -e)?|(bun|npm|pnpm|yarn) run|deno( eval)?|php( -r)?"
    r"|python3?( -c?)?|py( -3)?|pypy3?|pythonw|pyw|rscript|osascript|env|git|rm|sudo"
)


def assets(stack: Stack) -> list[Asset]:
    return load(stack)[1]


def alone(env: Env, files: list[tuple[str, str]]) -> Iterator[Asset]:
    for layer, path in files:
        asset = Asset("rules", path, layer)
        yield _unread(asset) or _read(Policy(env), asset)


def load(stack: Stack) -> tuple[Policy, list[Asset]]:
    policy = Policy(stack.env)
    listed = list(_read_folders(stack, policy))
    if broken := next((asset for asset in listed if asset.broken), None):
        policy = Policy(stack.env)
        for asset in listed:
            if asset.loaded:
                asset.passed_over(f"it is discarded, because of the error in {os.path.basename(broken.file)}")
    layer = stack.named("requirements")[0]
    required = list(keys.expand(("rules", "prefix_rules", "*"), stack.facts["requirements"]))
    for key, rule in required:
        pattern = [[token["token"]] if "token" in token else token["any_of"] for token in rule["pattern"]]
        any_case = rule.get("canonical_matching", False)
        policy.rules.append(Rule(pattern, rule["decision"], layer.origin(key), rule.get("justification"), any_case))
    if required and layer.path:
        listed.append(Asset("rules", layer.path, layer.name, counted(len(required), "rule")))
    return policy, listed


def as_if_read(env: Env, asset: Asset) -> Policy:
    """The rules of a file that Codex passes over, as far as it can be run."""
    policy = Policy(env)
    if env.is_file(asset.file):
        _read(policy, Asset(asset.kind, asset.file, asset.layer))
    return policy


def _read_folders(stack: Stack, policy: Policy) -> Iterator[Asset]:
    env = stack.env
    for layer, folder in places.layer_folders(stack):
        for path in _files(env, os.path.join(folder, "rules")):
            asset = Asset("rules", path, layer.name)
            if is_distrusted(layer):
                yield asset.passed_over(layer.reason or "")
            elif "ignore_rules" in stack.facts["launch"] and layer.name != "system":
                yield asset.passed_over("--ignore-rules is given")
            elif path == os.path.join(folder, "rules"):
                problem = Problem("unreadable-file", "rules must be a folder", 1, "Make this rules/default.rules.")
                yield rejected(asset, problem, problem.code, NO_SESSION)
            else:
                is_default = layer.name == "user" and os.path.basename(path) == "default.rules"
                awaits_pruning = is_default and not env.exists(os.path.join(folder, ".sandbox_migration"))
                yield _unread(asset) or _read(policy, asset, awaits_pruning)
        for entry in env.entries(os.path.join(folder, "policy")):
            if entry.name.endswith(".codexpolicy"):
                yield Asset("rules", entry.path, layer.name).passed_over("rules now go in rules/*.rules", "unread-file")


def _files(env: Env, folder: str) -> Iterator[str]:
    """Also those one folder down, which Codex misses, and a file in the folder's own place."""
    if env.is_file(folder):
        yield folder
    for entry in env.entries(folder):
        yield from (inner.path for inner in env.entries(entry.path)) if os.path.isdir(entry.path) else [entry.path]


def _unread(asset: Asset) -> Asset | None:
    folder, name = os.path.split(asset.file)
    if os.path.splitext(name)[1] != ".rules":
        is_meant_as_rules = ".rule" in name.lower() or name.endswith(".star")
        return asset.passed_over("its name is not NAME.rules", "unread-file" if is_meant_as_rules else None)
    if os.path.basename(folder) != "rules":
        return asset.passed_over("Codex does not look in folders below rules", "unread-file")
    if os.path.islink(asset.file):
        why = "Codex skips a rules file that is a symbolic link"
        return asset.passed_over(why, "unread-file", "Link the rules folder instead.")
    return None


def _read(policy: Policy, asset: Asset, awaits_pruning: bool = False) -> Asset:
    try:
        text = (policy.env.read(asset.file) or b"").decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = Problem("syntax", "the file is not UTF-8", line, "Save it as UTF-8.")
        return rejected(asset, problem, "bad-rule", NO_SESSION)
    except Problem as problem:
        return rejected(asset, problem, problem.code, NO_SESSION)
    count = len(policy.rules)
    try:
        if text.startswith("\ufeff"):
            raise Problem("syntax", "the file starts with a byte order mark", 1, "Save it as UTF-8 without BOM.")
        policy.add(_pruned(text, asset) if awaits_pruning else text, asset)
    except Problem as problem:
        return rejected(asset, problem, "bad-rule", _DISCARDED)
    asset.name = counted(len(policy.rules) - count, "rule")
    return asset


def _pruned(text: str, asset: Asset) -> str:
    """At its first start in a home, Codex deletes broad rules of the form in which it once saved them."""
    lines = text.split("\n")
    for index, line in enumerate(lines):
        saved = re.fullmatch(
            r'prefix_rule\(pattern=(\[ *"[\w./-]+"(?: *, *"[\w/-]+")? *\]), decision="allow"\)\r?', line
        )
        if saved and re.fullmatch(_BROAD, " ".join(json.loads(saved[1])).lower()):
            lines[index] = ""
            message = "Codex deletes this rule at its first start here, as too broad"
            hint = "Narrow it, or move it to another .rules file."
            asset.findings.append(Finding("warning", "dead-rule", asset.origin(index + 1), message, hint))
    return "\n".join(lines)
