"""Hold cfgctl's answers against the real Codex's."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from cfgctl.catalog.catalog import pattern_key
from cfgctl.model import MISSING, Key, Scope, keys
from cfgctl.programs.codex import PROGRAM
from cfgctl.programs.codex.settings import key_bindings
from cfgctl.resolve.answer import Answer, answer_for
from cfgctl.resolve.stack import Resolution
from scripts.real.sandbox import Sandbox
from tests.live.codex.witness import Testimony, question
from tests.support.places import REQUIREMENTS
from tests.support.world import Scenario, World

# config/read shows these as written, whatever Codex then obeys.
_ONLY_WHEN_RUNNING = ("approval_policy", "approvals_reviewer", "sandbox_mode", "default_permissions", "model_provider")
_NOT_SHOWN = {
    "experimental_request_user_input", "update_plan", "ema_auth", "routing_instructions", "retrieval_instructions",
    "voice",
}  # fmt: skip
_SERVER_DEFAULTS_NOT_SHOWN = {
    "auth": "oauth", "required": False, "startup_readiness": "connection", "supports_parallel_tool_calls": False,
}  # fmt: skip
_REWRITTEN = ("agents", "memories", "tui")


def disagreements(scenario: Scenario, tally: Counter[str]) -> list[str]:
    with Sandbox(cwd=scenario.cwd) as sandbox:
        world = World(sandbox.root).lay_out(scenario)
        stack, real = _ask_both(world, sandbox)
        tally["stacks"] += 1
        if real.refusal is not None or not stack.loads:
            if real.refusal is None:
                return [f"Codex starts, but cfgctl says: {next(f.message for f in stack.findings if f.fatal)}"]
            return [f"cfgctl sees no fault, but Codex says: {real.refusal.strip()}"] if stack.loads else []
        tally["loading"] += 1
        tally["without a thread"] += real.thread_refusal is not None
        values = dict(_real_values(stack, real))
        found = list(_compare(stack, real, values, tally))
        if REQUIREMENTS in scenario.files and not found:
            found += _compare_requirements(world, sandbox, stack, values, tally)
        return [world.unfill(text) for text in found]


def _ask_both(world: World, sandbox: Sandbox) -> tuple[Resolution, Testimony]:
    sandbox.args, sandbox.env = list(world.args), dict(world.variables)
    return world.resolve(PROGRAM), question(sandbox)


def _compare(stack: Resolution, real: Testimony, values: dict[Key, Any], tally: Counter[str]) -> Iterator[str]:
    for key, value in values.items():
        answer = answer_for(stack, key)
        is_set = answer.origin is not None and answer.origin.layer is not Scope.DEFAULT
        tally["values"] += 1
        tally["values that a layer sets"] += is_set
        if not _agree(_bindings(answer.value) if "keymap" in key else answer.value, value):
            yield f"{keys.dotted(key)} is {value!r}, but cfgctl says {answer.value!r}"
        elif answer.origin and real.layers and answer.origin.layer is not Scope.REQUIREMENTS:
            yield from _compare_origin(answer, real, tally)


def _bindings(value: Any) -> Any:
    if isinstance(value, list):
        return [_bindings(item) for item in value]
    return key_bindings.canonical(value) if isinstance(value, str) else value


def _compare_origin(answer: Answer, real: Testimony, tally: Counter[str]) -> Iterator[str]:
    origin = answer.origin
    if _is_empty(answer.value) and answer.value != []:
        return
    if origin.layer is Scope.DEFAULT and answer.key in real.running:
        return  # a layer may hold a value that Codex ignores; the value has been compared
    if answer.key[0] == "hooks" and origin.layer is Scope.PROJECT and ("hooks",) in answer.stack.notes:
        return  # Codex shows the main checkout's hooks as the worktree's own
    tally["origins"] += 1
    spec = answer.stack.spec.find(answer.key)
    switch = spec.row.switch if spec else None
    holder = real.holder(origin.key, *_renamed(answer.stack, origin.key), switch=switch)
    if holder != (origin.layer.value, origin.file):
        yield f"{keys.dotted(answer.key)} comes from {holder}, but cfgctl says {origin.layer.value, origin.file}"


def _renamed(stack: Resolution, key: Key) -> list[Key]:
    """Codex rewrites some old names in the layers that it shows."""
    spec = stack.spec.find(key)
    return [pattern_key(spec.row.alias_of)] if spec and spec.row.alias_of and key[0] in _REWRITTEN else []


def _compare_requirements(
    world: World, sandbox: Sandbox, stack: Resolution, values: dict[Key, Any], tally: Counter[str]
) -> Iterator[str]:
    """A value belongs to requirements.toml exactly when taking that file away changes it."""
    (sandbox.root / REQUIREMENTS).unlink()
    free_stack, free = _ask_both(world, sandbox)
    if free.refusal is not None or free.thread_refusal is not None or not free_stack.loads:
        return
    for key, value in _real_values(free_stack, free):
        origin = answer_for(stack, key).origin if key in values else None
        if origin:
            is_required = origin.layer is Scope.REQUIREMENTS
            tally["origins"] += is_required
            if is_required == (value == values[key]):
                yield f"{keys.dotted(key)} is {value!r} without requirements, but cfgctl credits {origin.layer.value}"


def _real_values(stack: Resolution, real: Testimony) -> Iterator[tuple[Key, Any]]:
    """Each key that either side has a value for, where Codex can be asked."""
    for key, value in real.running.items():
        if not _is_beside_the_point(stack, key):
            yield key, value
    if real.config is None:
        return
    shown = _without_nulls(real.config)
    for key in dict.fromkeys(key for table in (shown, stack.value((), {})) for key, _ in keys.leaves(table)):
        if key not in real.running and _is_shown_as_obeyed(stack, key, real):
            yield key, keys.dig(shown, key)


def _is_beside_the_point(stack: Resolution, key: Key) -> bool:
    # Codex names a profile for each sandbox mode, and the nearest sandbox mode for each profile.
    if key == ("default_permissions",):
        return stack.value(key) is MISSING
    return key == ("sandbox_mode",) and key in stack.notes and stack.value(key) is MISSING


def _is_shown_as_obeyed(stack: Resolution, key: Key, real: Testimony) -> bool:
    spec = stack.spec.find(key)
    if key[0] == "mcp_servers" and len(key) == 3 and keys.dig(real.config, key) is MISSING:
        return key[2] != "name" and stack.value(key) != _SERVER_DEFAULTS_NOT_SHOWN.get(key[2])
    is_table = isinstance(keys.dig(real.config, key), dict) and isinstance(stack.value(key), dict)
    if is_table or keys.dig(real.config, key) == "[redacted]" or not _NOT_SHOWN.isdisjoint(key):
        return False
    if key[0] in (*_ONLY_WHEN_RUNNING, "profiles") or (key[0] == "features" and len(key) <= 2):
        return False
    if spec and (spec.row.alias_of or key[-1] == "startup_timeout_ms"):
        return False
    if key[0] == "features" and key[2:] == (stack.spec.find(key[:2]).row.switch,):
        return False
    if key[0] == "mcp_enterprise_managed_auth" and real.holder(key)[0] == "project":
        return False  # shown, but never used
    if key == ("web_search",):
        return real.thread_refusal is None and real.config.get("web_search") is not None
    origin = stack.origin(key)
    if not origin and key[0] != "mcp_servers" and real.holder(key)[0] == "default" and stack.offers(key[:1]):
        return False  # a default that Codex's types fill in and the catalog does not record
    # Codex applies most defaults at the point of use.
    return keys.dig(real.config, key) not in (None, MISSING) or not origin or origin.layer is not Scope.DEFAULT


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(member) for name, member in value.items() if member is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _agree(ours: Any, theirs: Any, in_list: bool = False) -> bool:
    """Codex's answer has been through its types: it gains or loses empty collections, and items gain defaults."""
    if ours is MISSING or theirs is MISSING:
        return _is_empty(ours) and _is_empty(theirs)
    if isinstance(ours, dict) and isinstance(theirs, dict):
        names = ours if in_list or not ours else ours | theirs
        names = [name for name in names if name != "command_windows"]  # shown under its other name
        return all(_agree(ours.get(name, MISSING), theirs.get(name, MISSING), in_list) for name in names)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(_agree(*pair, True) for pair in zip(ours, theirs, strict=True))
    return ours == theirs and isinstance(ours, bool) == isinstance(theirs, bool)


def _is_empty(value: Any) -> bool:
    return value is MISSING or value == [] or (isinstance(value, dict) and all(map(_is_empty, value.values())))
