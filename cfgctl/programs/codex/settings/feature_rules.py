"""Rules for the options of features, which Codex applies to the merged configuration."""

import math
from collections.abc import Iterator

from cfgctl.catalog import Fault
from cfgctl.model import Code, Table, keys

Complaint = tuple[str, str]  # an option and what is wrong with it, or "" and what the table lacks

_WAITS = {"min_wait_timeout_ms": 10_000, "default_wait_timeout_ms": 30_000, "max_wait_timeout_ms": 3_600_000}
_RESERVED_NAMESPACES = (
    "api_tool", "browser", "computer", "container", "file_search", "functions", "image_gen", "mcp", "multi_tool_use",
    "python", "python_user_visible", "submodel_delegator", "terminal", "tool_search", "web",
)  # fmt: skip


def faults(features: Table) -> Iterator[Fault]:
    """Call this only on values of the right types."""
    for name, rules in _RULES.items():
        if held := features.get(name):
            for option, text in rules(held if isinstance(held, dict) else {"enabled": held}):
                code = Code.BAD_VALUE if option else Code.MISSING_KEY
                yield Fault(code, ("features", name, option) if option else ("features", name), text)


def _multi_agent(options: Table) -> Iterator[Complaint]:
    waits = {name: options.get(name, default) for name, default in _WAITS.items()}
    least, usual, most = waits.values()
    if not 0 <= least <= usual <= most <= _WAITS["max_wait_timeout_ms"]:
        found = ", ".join(f"{name} = {wait}" for name, wait in waits.items())
        yield next(name for name in waits if name in options), f"must keep these in order from 0 to 3600000: {found}"
    name = options.get("tool_namespace")
    if name is not None and (not keys.is_bare(name) or len(name) > 64):
        yield "tool_namespace", "must be 1 to 64 letters, digits, - and _"
    elif name and (name in _RESERVED_NAMESPACES or name.startswith("mcp__")):
        yield "tool_namespace", "is a reserved name"


def _rollout_budget(options: Table) -> Iterator[Complaint]:
    if not options.get("enabled"):
        return
    limits = [name for name in ("limit_tokens", "limit_budget") if name in options]
    if not limits:
        yield "", "needs limit_tokens or limit_budget"
    elif len(limits) > 1:
        yield "limit_budget", "cannot be set with limit_tokens"
    elif not 0 < options[limits[0]] < math.inf:
        yield limits[0], "must be above 0"
    elif "reminder_at_remaining_tokens" not in options:
        yield "", "needs reminder_at_remaining_tokens"
    elif not all(0 < left < options[limits[0]] for left in options["reminder_at_remaining_tokens"]):
        yield "reminder_at_remaining_tokens", f"must hold numbers above 0 and below {limits[0]}"
    for name in ("prefill_token_weight", "sampling_token_weight"):
        if not 0 <= options.get(name, 0) < math.inf:
            yield name, "must be at least 0"


def _token_budget(options: Table) -> Iterator[Complaint]:
    if not options.get("enabled"):
        return
    for name in ("reminder_threshold_tokens", "auto_compact_fallback_buffer_tokens"):
        if options.get(name, 1) < 1:
            yield name, "must be above 0"
    if "reminder_message_template" in options and not options["reminder_message_template"].strip():
        yield "reminder_message_template", "must not be blank"
    if options.get("auto_compact_fallback_prompt", "").strip() and "auto_compact_fallback_buffer_tokens" not in options:
        yield "", "needs auto_compact_fallback_buffer_tokens beside auto_compact_fallback_prompt"


def _guardian(options: Table) -> Iterator[Complaint]:
    for kind in ("sync", "async"):
        if options.get(f"{kind}_elastic_budgeting") and not options.get(f"{kind}_elastic_sections"):
            yield "", f"needs {kind}_elastic_sections for {kind}_elastic_budgeting"


def _guardian_instructions(options: Table) -> Iterator[Complaint]:
    for key in (("reviewer", "retrieval_instructions"), ("housekeeper", "routing_instructions")):
        # Codex counts four bytes as a token.
        tokens = math.ceil(len(keys.typed(options, key, str).strip().encode(errors="replace")) / 4)
        if tokens > options.get("max_instruction_tokens", tokens):
            yield "max_instruction_tokens", f"must be at least {tokens}, the length of {keys.dotted(key)}"


_RULES = {
    "multi_agent_v2": _multi_agent,
    "rollout_budget": _rollout_budget,
    "token_budget": _token_budget,
    "guardianv2": _guardian,
    "guardianv3": _guardian_instructions,
}
FEATURES = tuple(_RULES)
