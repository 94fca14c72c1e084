"""Finding and loading .rules files. One error in any of them discards them all."""

import json
import os
import re
from collections.abc import Iterator, Sequence

from cfgctl.model import Code, PlacedFile, Problem, Scope, keys
from cfgctl.model.wording import counted
from cfgctl.programs.codex import places
from cfgctl.programs.codex.assets.common import NO_SESSION, decoded, is_distrusted, rejected
from cfgctl.programs.codex.assets.rule_calls import Policy, Rule
from cfgctl.programs.codex.facts import CodexResolution
from cfgctl.resolve import warning
from cfgctl.resolve.assets import Asset, never_read
from cfgctl.system import Env

_AS_SAVED = r'prefix_rule\(pattern=(\[ *"[\w./-]+"(?: *, *"[\w/-]+")? *\]), decision="allow"\)\r?'
_DISCARDED = "Codex discards every rules file, forbidden rules included"
# The prefixes, in lower case, that Codex holds too broad to allow.
_BROAD = (
    r"(/bin/)?(ba|z)?sh( -l?c)?|(da|fi|k)sh( -c)?|cmd(\.exe)?( /[ck])?|pwsh( -(ec?|f))?"
    r"|(powershell(\.exe)?|pwsh)( -(c|command|encodedcommand|file))?"
    r"|(bun|julia|lua|node|nodejs|perl|ruby)( -e)?|(bun|npm|pnpm|yarn) run|deno( eval)?|php( -r)?"
    r"|python3?( -c?)?|py( -3)?|pypy3?|pythonw|pyw|rscript|osascript|env|git|rm|sudo"
)


def assets(stack: CodexResolution) -> list[Asset]:
    return load(stack)[1]


def alone(env: Env, files: Sequence[PlacedFile]) -> Iterator[Asset]:
    for layer, path in files:
        asset = Asset("rules", path, layer)
        yield _unread(env, asset) or _read(Policy(env), asset)


def load(stack: CodexResolution) -> tuple[Policy, list[Asset]]:
    policy = Policy(stack.env)
    listed = list(_read_folders(stack, policy))
    if broken := next((asset for asset in listed if asset.broken), None):
        policy = Policy(stack.env)
        for asset in listed:
            if asset.loaded:
                asset.passed_over(f"it is discarded, because of the error in {os.path.basename(broken.file)}")
    layer = stack.named(Scope.REQUIREMENTS)[0]
    required = list(keys.expand(("rules", "prefix_rules", "*"), stack.facts.requirements))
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


def _read_folders(stack: CodexResolution, policy: Policy) -> Iterator[Asset]:
    env = stack.env
    for layer, folder in places.layer_folders(stack):
        for path in _files(env, os.path.join(folder, "rules")):
            asset = Asset("rules", path, layer.name)
            if is_distrusted(layer):
                yield asset.passed_over(layer.reason or "")
            elif stack.facts.ignores_rules and layer.name != Scope.SYSTEM:
                yield asset.passed_over("--ignore-rules is given")
            elif path == os.path.join(folder, "rules"):
                problem = Problem(Code.UNREADABLE_FILE, "rules must be a folder", hint="Make this rules/default.rules.")
                yield _ends_session(asset, problem, problem.code)
            else:
                is_default = layer.name == Scope.USER and os.path.basename(path) == "default.rules"
                awaits_pruning = is_default and not env.exists(os.path.join(folder, ".sandbox_migration"))
                yield _unread(env, asset) or _read(policy, asset, awaits_pruning)
        for entry in env.files.entries(os.path.join(folder, "policy")):
            if entry.name.endswith(".codexpolicy"):
                yield never_read("rules", entry.path, layer.name, "rules now go in rules/*.rules")


def _ends_session(asset: Asset, problem: Problem, code: Code) -> Asset:
    asset.stops_session = True
    return rejected(asset, problem, code, NO_SESSION)


def _files(env: Env, folder: str) -> Iterator[str]:
    """Also those one folder down, which Codex misses, and a file in the folder's own place."""
    if env.is_file(folder):
        yield folder
    for entry in env.files.entries(folder):
        yield from (inner.path for inner in env.files.entries(entry.path)) if entry.is_folder else [entry.path]


def _unread(env: Env, asset: Asset) -> Asset | None:
    folder, name = os.path.split(asset.file)
    if os.path.splitext(name)[1] != ".rules":
        is_meant_as_rules = ".rule" in name.lower() or name.endswith(".star")
        return asset.passed_over("its name is not NAME.rules", Code.UNREAD_FILE if is_meant_as_rules else None)
    if os.path.basename(folder) != "rules":
        return asset.passed_over("Codex does not look in folders below rules", Code.UNREAD_FILE)
    if env.is_link(asset.file):
        why = "Codex skips a rules file that is a symbolic link"
        return asset.passed_over(why, Code.UNREAD_FILE, "Link the rules folder instead.")
    return None


def _read(policy: Policy, asset: Asset, awaits_pruning: bool = False) -> Asset:
    try:
        text = decoded(policy.env.read(asset.file) or b"")
    except Problem as problem:
        return _ends_session(asset, problem, Code.BAD_RULE if problem.code is Code.SYNTAX else problem.code)
    count = len(policy.rules)
    try:
        if text.startswith("\ufeff"):
            raise Problem(Code.SYNTAX, "the file starts with a byte order mark", hint="Save it as UTF-8 without BOM.")
        policy.add(_pruned(text, asset) if awaits_pruning else text, asset)
    except Problem as problem:
        return rejected(asset, problem, Code.BAD_RULE, _DISCARDED)
    asset.name = counted(len(policy.rules) - count, "rule")
    return asset


def _pruned(text: str, asset: Asset) -> str:
    """At its first start in a home, Codex deletes broad rules of the form in which it once saved them."""
    lines = text.split("\n")
    for index, line in enumerate(lines):
        saved = re.fullmatch(_AS_SAVED, line)
        if saved and re.fullmatch(_BROAD, " ".join(json.loads(saved[1])).lower()):
            lines[index] = ""
            message = "Codex deletes this rule at its first start here, as too broad"
            hint = "Narrow it, or move it to another .rules file."
            asset.findings.append(warning(Code.DEAD_RULE, asset.origin(index + 1), message, hint))
    return "\n".join(lines)
