"""requirements.toml: limits on values, not one more layer to merge. Its layer holds only what it forces."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from cfgctl import keys
from cfgctl.core.findings import Finding, unreadable
from cfgctl.core.layers import Layer
from cfgctl.core.shapes import Fault, Report
from cfgctl.core.stack import Stack
from cfgctl.model import MISSING, Key, Table
from cfgctl.programs.codex import reading, shape_rules
from cfgctl.programs.codex.meaning import APPROVAL, PERMISSIONS, SANDBOX, WEB_SEARCH

_FORCED = (
    "allow_login_shell", "check_for_update_on_startup", "cli_auth_credentials_store", "chatgpt_base_url", "log_dir",
    "sqlite_home", "model_catalog_json", "model_provider", "feedback", "otel",
)  # fmt: skip
_WEB_SEARCH_FALLBACKS = ("cached", "indexed", "live", "disabled")
_REVIEWER = ("approvals_reviewer",)


class Requirements:
    def __init__(self, stack: Stack, layer: Layer) -> None:
        self.stack = stack
        self.layer = layer
        self.data: Table = {}
        self._managed = next(iter(stack.named("managed")), None)
        written, layer.data = layer.data, {}
        if layer.document and layer.document.problem:
            layer.state, layer.reason = "broken", layer.document.problem.message
            stack.findings.append(unreadable("fatal", layer.name, layer.document))
        elif written:
            layer.report = Report(written, stack.program.catalog.spec(section="requirements"))
            providers = {"model_providers": written.get("model_providers")}
            faults = [*layer.report.faults, *shape_rules.faults(providers)]
            stack.findings += [reading.finding(layer, fault) for fault in faults]
            self.data = {} if faults else written
        profiles = keys.typed(self.data, ("permissions",), dict)
        stack.facts["requirements"] = self.data
        stack.facts["required_profiles"] = {name: held for name, held in profiles.items() if name != "filesystem"}

    def force_values(self) -> None:
        """What is set outright, and so counts when Codex checks that the configuration makes sense."""
        if not self.data:
            return
        base = os.path.dirname(self.layer.path or "")
        for key, value in keys.leaves({name: self.data[name] for name in _FORCED if name in self.data}):
            spec = self.stack.spec.find(key)
            is_path = spec and spec.get("path")
            self._force(key, self.stack.env.absolute(self.stack.env.expand_home(value), base) if is_path else value)
        for name, provider in self.data.get("model_providers", {}).items():
            self._force(("model_providers", name), provider)
        self._limit_profiles()

    def limit_values(self) -> None:
        if not self.data and not (self._managed and self._managed.document and self._managed.document.data):
            return
        for table in ("features", "feature_requirements"):
            for name, on in self.data.get(table, {}).items():
                self._pin_feature(name, on, (table, name))
        self._limit_choice(APPROVAL, "allowed_approval_policies", lambda value: [value])
        self._limit_choice(_REVIEWER, "allowed_approvals_reviewers", lambda value: [value, "user"])
        self._limit_sandbox()
        if "allowed_web_search_modes" in self.data:
            allowed = [*self.data["allowed_web_search_modes"], "disabled"]
            fallback = next(mode for mode in _WEB_SEARCH_FALLBACKS if mode in allowed)
            self._limit(WEB_SEARCH, allowed, fallback, self.layer, ("allowed_web_search_modes",))
        backends = ("windows", "allowed_sandbox_implementations")
        if (allowed := keys.typed(self.data, backends, list)) and self.stack.offers(("windows", "sandbox")):
            self._limit(("windows", "sandbox"), allowed, allowed[0], self.layer, backends)
        self._limit_servers()
        self._check_provider_and_login()

    def _fatal(self, key: Key, text: str) -> None:
        self.stack.findings.append(reading.finding(self.layer, Fault("conflict", key, None, text)))

    def _force(
        self, key: Key, value: Any, written_as: Key | None = None, why: str = "requirements.toml sets it"
    ) -> None:
        for layer in self.stack.layers:
            if layer.name != "default" and not keys.same(layer.get(key), value):
                layer.withdraw(key, "forbidden", why, code="forbidden-value")
        spec = self.stack.spec.find(key)
        if not keys.same(self.stack.value(key, spec.get("default") if spec else MISSING), value):
            self.layer.put(key, value, written_as)

    def _pin_feature(self, name: str, on: bool, written_as: Key) -> None:
        spec = self.stack.spec.find(("features", name))
        if spec:
            key: Key = ("features", spec.get("alias_of", name).removeprefix("features."))
            if isinstance(self.stack.value(key), dict):
                key = (*key, spec.row["switch"])
            self._force(key, on, written_as, "requirements.toml pins this feature")

    def _limit(self, key: Key, allowed: list[Any], fallback: Any, by: Layer, written_as: Key) -> None:
        is_allowed = self._normal(key, self.stack.value(key)) in allowed
        names = ", ".join(value if isinstance(value, str) else "granular" for value in allowed)
        why = f"{os.path.basename(by.path or '')} allows only {names}"
        for layer in self.stack.layers:
            is_part = isinstance(layer.get(key), dict) and is_allowed
            if self._normal(key, layer.get(key)) not in allowed and not is_part:
                layer.withdraw(key, "forbidden", why, code=None if layer.name == "default" else "forbidden-value")
        if is_allowed:
            return
        if by is self.layer:
            by.put(key, fallback, written_as)
        elif self.stack.winner(key) is not by or not keys.same(self.stack.value(key), fallback):
            self.stack.layers.insert(-1, Layer(by.name, by.document, keys.nest(key, fallback)))

    def _normal(self, key: Key, value: Any) -> Any:
        spec = self.stack.spec.find(key)
        if isinstance(value, dict) and isinstance(value.get("granular"), dict):
            return {"granular": {"request_permissions": False, "skill_approval": False} | value["granular"]}
        return spec.get("value_aliases", {}).get(value, value) if spec and isinstance(value, str) else value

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
        wanted = self.stack.value(SANDBOX)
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
        elif allowed is not MISSING and wanted is not MISSING:
            self._limit(SANDBOX, allowed, "read-only", by, written_as)
        deny_read = ("permissions", "filesystem", "deny_read")
        if keys.typed(self.data, deny_read, list) and self.stack.value(SANDBOX) == "danger-full-access":
            self._limit(SANDBOX, ["read-only", "workspace-write"], "read-only", self.layer, deny_read)
        if wanted == "danger-full-access" != self.stack.value(SANDBOX) and self.stack.value(APPROVAL) == "never":
            message = 'full access is not allowed, and approval_policy = "never" leaves no way to ask instead'
            hint = "Choose an allowed sandbox_mode, or another approval_policy."
            origin = next(
                gone.origin for layer in self.stack.layers[::-1] for gone in layer.withdrawn if gone.key == SANDBOX
            )
            self.stack.findings.append(
                Finding("fatal", "forbidden-value", origin, message, hint, related=self.stack.origin(SANDBOX))
            )

    def _limit_profiles(self) -> None:
        table = self.data.get("allowed_permission_profiles")
        if table is None:
            if "default_permissions" in self.data:
                self._fatal(PERMISSIONS, "needs allowed_permission_profiles")
            return
        allowed = [name for name, on in table.items() if on]
        both = ":workspace" in allowed and ":read-only" in allowed
        default = self.data.get("default_permissions", ":workspace" if both else None)
        if default not in allowed:
            self._fatal(("allowed_permission_profiles",), "must allow the profile that default_permissions names here")
            return
        self.stack.withdraw(
            SANDBOX, "forbidden", "requirements.toml asks for permission profiles", code="forbidden-value"
        )
        written_as = PERMISSIONS if "default_permissions" in self.data else ("allowed_permission_profiles",)
        self._limit(PERMISSIONS, allowed, default, self.layer, written_as)

    def _limit_servers(self) -> None:
        if "mcp_servers" not in self.data:
            return
        for name, server in self.stack.typed(("mcp_servers",), dict).items():
            identity = keys.typed(self.data, ("mcp_servers", name, "identity"), dict)
            is_plain = all(isinstance(value, str) for value in identity.values())
            if is_plain and not any(keys.dig(server, (kind,)) == value for kind, value in identity.items()):
                why = "requirements.toml does not list this server with this command or url"
                self._force(("mcp_servers", name, "enabled"), False, ("mcp_servers", name), why)

    def _check_provider_and_login(self) -> None:
        providers = self.data.get("allowed_model_providers")
        if providers is not None:
            for name in set(providers) - {"openai", *self.data.get("model_providers", ())}:
                self._fatal(("allowed_model_providers",), f"lists {keys.string(name)}, which this file does not define")
            self._require("model_provider", providers, "allowed_model_providers")
        methods = self.data.get("allowed_login_methods")
        if methods == []:
            self._fatal(("allowed_login_methods",), "leaves no way to sign in")
        elif methods and self.stack.offers(("forced_login_method",)):
            self._require("forced_login_method", methods, "allowed_login_methods")

    def _require(self, name: str, allowed: list[str], listed_in: str) -> None:
        if self.stack.value((name,)) not in allowed:
            origin, limit = self.stack.blame((name,)), self.layer.origin((listed_in,))
            message = f"{name} is not one that {listed_in} allows"
            here, there = (origin, limit) if origin.layer != "default" else (limit, None)
            self.stack.findings.append(Finding("fatal", "forbidden-value", here, message, related=there))


def _is_this_host(patterns: list[str]) -> bool:
    from fnmatch import fnmatchcase
    from platform import node

    return any(fnmatchcase(node().lower(), pattern.lower().rstrip(".")) for pattern in patterns)
