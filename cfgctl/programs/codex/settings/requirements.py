"""requirements.toml: limits on values, not one more layer to merge. Its layer holds only what it forces."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from platform import node
from typing import Any

from cfgctl.catalog import Fault
from cfgctl.model import MISSING, Code, Key, Scope, Table, keys
from cfgctl.programs.codex.facts import CodexBuilder
from cfgctl.programs.codex.settings import derived_values, permissions, reading, server_limits, shape_rules
from cfgctl.programs.codex.settings.derived_values import APPROVAL, PERMISSIONS, SANDBOX, WEB_SEARCH
from cfgctl.resolve import Draft

_FORCED = (
    "allow_login_shell", "check_for_update_on_startup", "cli_auth_credentials_store", "chatgpt_base_url", "log_dir",
    "sqlite_home", "model_catalog_json", "model_provider", "feedback", "otel",
)  # fmt: skip
_WEB_SEARCH_FALLBACKS = ("cached", "indexed", "live", "disabled")
_PINS = ("features", "feature_requirements")
_SETS_IT = "requirements.toml sets it"
_REVIEWER = ("approvals_reviewer",)
_EXPORTERS = ("exporter", "trace_exporter", "metrics_exporter")
_REPLACED_BY_MANAGED = {
    "allowed_approval_policies": APPROVAL,
    "allowed_approvals_reviewers": _REVIEWER,
    "allowed_sandbox_modes": SANDBOX,
}
_OLD_LISTS = {"allowed_domains": "domains", "denied_domains": "domains", "allow_unix_sockets": "unix_sockets"}
_PROXY_TABLES = ("experimental_network", "network_proxy")
_EITHER_OR = (
    *(((one,), (other,)) for one, other in (_PINS, _PROXY_TABLES)),
    *(((table, new), (table, old)) for table in _PROXY_TABLES for old, new in _OLD_LISTS.items()),
)


class Requirements:
    def __init__(self, stack: CodexBuilder, file: Draft) -> None:
        self.stack = stack
        self.layer = layer = Draft(file.name, file.document, {})
        self.data: Table = {}
        self._managed = next(iter(stack.named(Scope.MANAGED)), None)
        self._free_sandbox: tuple[Draft | None, Key, object] = None, SANDBOX, None
        stack.layers.append(layer)
        if stack.parses(layer) and file.data:
            layer.report = reading.respell(file, stack.program.root(file.name))
            written = file.data
            faults = [
                fault
                for fault in layer.report.faults
                if fault.code != Code.BAD_VALUE or fault.key[1:] or not self._is_replaced(str(fault.key[0]))
            ] or [*_conflicts(written), *server_limits.faults(written)]
            stack.findings += [layer.finding(fault) for fault in faults]
            self.data = {} if faults else written
        stack.facts = stack.facts._replace(requirements=self.data)

    def _is_replaced(self, name: str) -> bool:
        return name in _REPLACED_BY_MANAGED and self._from_managed(_REPLACED_BY_MANAGED[name]) is not MISSING

    def force_values(self) -> None:
        """What is set outright, and so counts when Codex checks that the configuration makes sense."""
        if not self.data:
            return
        self._free_sandbox = derived_values.chosen_sandbox(self.stack)
        wholes = list(keys.expand(("model_providers", "*"), self.data))
        wholes += [(("otel", name), held) for name, held in self.data.get("otel", {}).items() if name in _EXPORTERS]
        for key, value in wholes:
            self._clear_around(key, value)
        forced = {name: self.data[name] for name in (*_FORCED, "model_providers") if name in self.data}
        for key, value in keys.leaves(forced):
            spec = self.stack.spec.find(key)
            if spec and spec.row.path:
                self._force(key, reading.resolved(self.stack, value, os.path.dirname(self.layer.path or "")))
            elif spec and (value != {} or not self.stack.offers(key)):
                self._force(key, value)
        self._limit_profiles()

    def _clear_around(self, key: Key, required: Any) -> None:
        """A required provider or exporter replaces the layers' table whole, so their other members go."""
        for leaf, _ in keys.leaves(self.stack.value(key), key) if isinstance(required, dict) else ():
            below = leaf[len(key) :]
            missing = (size for size in range(1, len(below) + 1) if keys.dig(required, below[:size]) is MISSING)
            extra = leaf[: len(key) + next(missing)] if keys.dig(required, below) is MISSING else None
            spec = self.stack.spec.find(extra) if extra else None
            if extra and spec and spec.row.default is not MISSING:
                self._force(extra, spec.row.default, key)
            elif extra or (not below and isinstance(self.stack.value(key), str)):
                self.stack.forbid(extra or key, _SETS_IT)

    def limit_values(self) -> None:
        if not self.data and not (self._managed and self._managed.document and self._managed.document.data):
            return
        derived_values.imply_code_mode(self.stack)  # Codex does this both before and after the pins
        for table in _PINS:
            self._pin_features(table)
        self._limit_choice(APPROVAL, "allowed_approval_policies", lambda value: [value])
        self._limit_choice(_REVIEWER, "allowed_approvals_reviewers", lambda value: [value, "user"])
        self._require_review()
        self._limit_sandbox()
        if "allowed_web_search_modes" in self.data:
            allowed = [*self.data["allowed_web_search_modes"], "disabled"]
            fallback = next(mode for mode in _WEB_SEARCH_FALLBACKS if mode in allowed)
            self._limit(WEB_SEARCH, allowed, fallback, self.layer, ("allowed_web_search_modes",))
        backends = ("windows", "allowed_sandbox_implementations")
        if (allowed := keys.typed(self.data, backends, list)) and self.stack.offers(("windows", "sandbox")):
            self._limit(("windows", "sandbox"), allowed, allowed[0], self.layer, backends)
        if keys.dig(self.data, ("windows", "allow_mxc")) is False and self.stack.value(("windows", "sandbox")) == "mxc":
            self._fatal(("windows", "allow_mxc"), 'is false while windows.sandbox is "mxc"')
        if self.data.get("allow_local") is False:
            note = "requirements.toml sets allow_local = false, so Codex opens no session on this machine."
            self.stack.notes[()] = f"{self.stack.notes.get((), '')} {note}".lstrip()
        if "gateway" in self.data:
            self.stack.notes["model_provider",] = "requirements.toml names a gateway, which cfgctl does not follow."
        self._credit_sandbox()
        self._limit_servers()
        self._check_provider_and_login()

    def _fatal(self, key: Key, text: str) -> None:
        self.stack.findings.append(self.layer.finding(Fault(Code.CONFLICT, key, text)))

    def _force(self, key: Key, value: Any, written_as: Key | None = None, why: str = _SETS_IT) -> None:
        spec = self.stack.spec.find(key)
        is_change = not keys.same(self.stack.value(key, spec.row.default if spec else MISSING), value)
        for layer in self.stack.layers:
            if layer.name != Scope.DEFAULT and not keys.same(layer.get(key), value):
                layer.forbid(key, why)
        if is_change:
            self.layer.put(key, value, written_as)

    def _pin_features(self, table: str) -> None:
        pins: dict[str, tuple[bool, str]] = {}
        # Of two names for one feature, the later in the alphabet wins.
        for written, on in sorted(self.data.get(table, {}).items()):
            name = "guardian_approval" if written == "auto_review" else written
            spec = self.stack.spec.find(("features", name))
            if spec and bool in spec.types:
                pins[(spec.row.alias_of or name).removeprefix("features.")] = on, written
        for name, (on, written) in pins.items():
            is_needed = name == "code_mode" and self.stack.value(("features", "code_mode_only")) is True
            if is_needed and not on and pins.get("code_mode_only", (True,))[0]:
                self._fatal((table, written), "is false while features.code_mode_only, which needs it, is on")
            self._force_feature(name, on, (table, written), "requirements.toml pins this feature")

    def _force_feature(self, name: str, on: bool, written_as: Key, why: str) -> None:
        key: Key = ("features", name)
        spec = self.stack.spec.find(key)
        if spec and spec.row.switch and isinstance(self.stack.value(key), dict):
            key = (*key, spec.row.switch)
        self._force(key, on, written_as, why)

    def _require_review(self) -> None:
        reviewers = "allowed_approvals_reviewers"
        if "user" not in self.data.get(reviewers, ["user"]) and not self._is_replaced(reviewers):
            why, guardian = "requirements.toml requires automatic review", ("features", "guardianv2")
            if not any(self.data.get(table, {}).get("guardianv2") for table in _PINS):
                self._force_feature("guardianv2", False, (reviewers,), why)
            # Unlike a pin, this takes the feature's options away too.
            for option in sorted(self.stack.typed(guardian, dict).keys() - {"enabled"}):
                self.stack.ignore((*guardian, option), why)
        listed = ("auto_review", "required_on_models")
        if self.stack.value(("model",)) in keys.typed(self.data, listed, list):
            why = "requirements.toml requires automatic review for this model"
            self._force(_REVIEWER, "auto_review", listed, why)
            if self.stack.value(SANDBOX) == permissions.FULL_ACCESS:
                self._force(SANDBOX, "workspace-write", listed, why)

    def _limit(self, key: Key, allowed: list[Any], fallback: Any, by: Draft, written_as: Key) -> None:
        is_allowed = self._normal(key, self.stack.value(key)) in allowed
        names = ", ".join(value if isinstance(value, str) else "granular" for value in allowed)
        why = f"{os.path.basename(by.path or '')} allows only {names}"
        for layer in self.stack.layers:
            is_part = isinstance(layer.get(key), dict) and is_allowed
            if self._normal(key, layer.get(key)) not in allowed and not is_part:
                layer.forbid(key, why)
        if is_allowed:
            return
        if by is self.layer:
            by.put(key, fallback, written_as)
        elif self.stack.winner(key) is not by or not keys.same(self.stack.value(key), fallback):
            self.stack.layers.insert(-1, Draft(by.name, by.document, keys.nest(key, fallback)))

    def _normal(self, key: Key, value: Any) -> Any:
        spec = self.stack.spec.find(key)
        value = reading.as_word(spec, value) if spec else value
        if isinstance(value, dict) and isinstance(value.get("granular"), dict):
            options = self.stack.program.catalog.spec("approval_policy.granular").names
            return {"granular": {name: value["granular"].get(name, False) for name in options}}
        return spec.row.value_aliases.get(value, value) if spec and isinstance(value, str) else value

    def _from_managed(self, key: Key) -> Any:
        """managed_config.toml doubles as requirements, and replaces the matching list."""
        document = self._managed.document if self._managed else None
        return self._normal(key, keys.dig(document.data, key)) if document else MISSING

    def _limit_choice(self, key: Key, name: str, implied: Callable[[Any], list[Any]]) -> None:
        managed = self._from_managed(key)
        if self._managed and managed is not MISSING:
            self._limit(key, implied(managed), managed, self._managed, key)
        elif name in self.data:
            allowed = [self._normal(key, value) for value in self.data[name]]
            self._limit(key, allowed, allowed[0], self.layer, (name,))

    def _limit_sandbox(self) -> None:
        profile = self.stack.value(PERMISSIONS)
        is_profile = profile is not MISSING
        profiles = permissions.defined(self.stack)
        wanted = permissions.reach(profiles, profile) if is_profile else self.stack.value(SANDBOX)
        asker = self.stack.origin(PERMISSIONS if is_profile else SANDBOX)
        written_as: Key = ("allowed_sandbox_modes",)
        for key, remote in keys.expand(("remote_sandbox_config", "*"), self.data):
            if _is_this_host(remote["hostname_patterns"]):
                written_as = (*key, "allowed_sandbox_modes")
                break
        allowed, by = keys.dig(self.data, written_as), self.layer
        if self._managed and (managed := self._from_managed(SANDBOX)) is not MISSING:
            allowed, by = ["read-only", managed], self._managed
        if allowed is not MISSING and "read-only" not in allowed:
            self._fatal(written_as, 'must include "read-only"')
            return
        deny_read = ("permissions", "filesystem", "deny_read")
        is_unconfined = wanted == permissions.FULL_ACCESS == self.stack.value(SANDBOX)
        if is_unconfined and keys.typed(self.data, deny_read, list) and (allowed is MISSING or wanted in allowed):
            allowed, by, written_as = ["read-only", "workspace-write"], self.layer, deny_read
        if allowed is MISSING or (wanted in allowed and self.stack.value(SANDBOX) is MISSING):
            return
        self._limit(SANDBOX, allowed, "read-only", by, written_as)
        if wanted in allowed:
            return
        self.stack.notes.pop(SANDBOX, None)
        why = f"{os.path.basename(by.path or '')} does not allow {wanted}"
        self.stack.forbid(PERMISSIONS, why, Code.FORBIDDEN_VALUE if self._free_sandbox[2] is None else None)
        if asker and wanted == permissions.FULL_ACCESS and self.stack.value(APPROVAL) == "never":
            message = 'full access is not allowed, and approval_policy = "never" leaves no way to ask instead'
            hint = "Choose an allowed sandbox_mode, or another approval_policy."
            related = self.stack.origin(SANDBOX)
            self.stack.refuse(Code.FORBIDDEN_VALUE, asker, message, hint, related)

    def _credit_sandbox(self) -> None:
        """Name requirements.toml as the origin of sandbox_mode only if the mode would differ without it."""
        giver, key, free = self._free_sandbox
        mode, winner = self.stack.value(SANDBOX), self.stack.winner(SANDBOX)
        if "allowed_permission_profiles" not in self.data or mode is MISSING or winner is self._managed:
            return
        if mode != free and winner is not self.layer:
            self.layer.put(SANDBOX, mode, ("allowed_permission_profiles",))
        elif mode == free and winner is self.layer:
            self.layer.take(SANDBOX)
            if giver:
                giver.withdrawn = [gone for gone in giver.withdrawn if gone.key != SANDBOX]
                giver.put(SANDBOX, mode, key)

    def _limit_profiles(self) -> None:
        table = self.data.get("allowed_permission_profiles")
        if table is None:
            if "default_permissions" in self.data:
                self._fatal(PERMISSIONS, "needs allowed_permission_profiles")
            return
        for name in table.keys() - permissions.BUILT_IN.keys() - permissions.defined(self.stack).keys():
            if not self.stack.env.isolated:
                self._fatal(("allowed_permission_profiles", name), "names a permission profile that is not defined")
        allowed = [name for name, on in table.items() if on]
        both = ":workspace" in allowed and ":read-only" in allowed
        default = self.data.get("default_permissions", ":workspace" if both else None)
        if default not in allowed:
            self._fatal(("allowed_permission_profiles",), "must allow the profile that default_permissions names here")
            return
        self.stack.forbid(SANDBOX, "requirements.toml asks for permission profiles")
        written_as = PERMISSIONS if "default_permissions" in self.data else ("allowed_permission_profiles",)
        self._limit(PERMISSIONS, allowed, default, self.layer, written_as)

    def _limit_servers(self) -> None:
        if "mcp_servers" not in self.data or not self.stack.loads:
            return
        for name, server in self.stack.typed(("mcp_servers",), dict).items():
            identity = keys.typed(self.data, ("mcp_servers", name, "identity"), dict)
            is_allowed = server_limits.allows(identity, server)
            if is_allowed is None:
                note = "cfgctl cannot run the expression that requirements.toml holds this server to."
                self.stack.notes["mcp_servers", name, "enabled"] = note
            elif not is_allowed:
                why = "requirements.toml does not list this server with this command or url"
                self._force(("mcp_servers", name, "enabled"), False, ("mcp_servers", name), why)
                self.stack.dormant["mcp_servers", name] = why

    def _check_provider_and_login(self) -> None:
        providers = self.data.get("allowed_model_providers")
        if providers is not None:
            for name in set(providers) - {"openai", *self.data.get("model_providers", ())}:
                self._fatal(("allowed_model_providers",), f"lists {keys.string(name)}, which this file does not define")
            self._require("model_provider", providers, "allowed_model_providers")
        methods = self.data.get("allowed_login_methods")
        workspaces = self.data.get("allowed_chatgpt_workspaces")
        forced = self.stack.value(("forced_chatgpt_workspace_id",))
        wanted = [forced] if isinstance(forced, str) else forced if isinstance(forced, list) and forced else workspaces
        if workspaces is not None and not any(name in workspaces for name in wanted or ()):
            methods = [method for method in (["api"] if methods is None else methods) if method != "chatgpt"]
        if methods == []:
            self._fatal(("allowed_login_methods",), "leaves no way to sign in")
        elif methods and self.stack.offers(("forced_login_method",)):
            self._require("forced_login_method", methods, "allowed_login_methods")

    def _require(self, name: str, allowed: list[str], listed_in: str) -> None:
        if self.stack.value((name,)) not in allowed:
            origin, limit = self.stack.blame((name,)), self.layer.origin((listed_in,))
            message = f"{name} is not one that {listed_in} allows"
            here, there = (origin, limit) if origin.layer != Scope.DEFAULT else (limit, None)
            self.stack.refuse(Code.FORBIDDEN_VALUE, here, message, related=there)


def _conflicts(written: Table) -> Iterator[Fault]:
    yield from shape_rules.faults({name: written[name] for name in ("model_providers", "hooks") if name in written})
    if not os.path.isabs(written.get("otel", {}).get("headers_helper", os.sep)):
        yield Fault(Code.BAD_VALUE, ("otel", "headers_helper"), "must be an absolute path in this file")
    for one, other in _EITHER_OR:
        if keys.dig(written, one) is not MISSING and keys.dig(written, other) is not MISSING:
            yield Fault(Code.CONFLICT, other, f"cannot be in the same file as {one[-1]}")
    for name in {"credentials", "network"} & set(written.get("permissions", ())):
        yield Fault(Code.CONFLICT, ("permissions", name), "is a reserved name; give the profile another")


def _is_this_host(patterns: list[str]) -> bool:
    return any(fnmatchcase(node().lower(), pattern.lower().rstrip(".")) for pattern in patterns)
