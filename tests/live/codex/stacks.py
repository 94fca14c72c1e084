"""Random Codex stacks. One seed always gives the same stack."""

from random import Random
from typing import Any

from cfgctl.model import keys
from cfgctl.programs.codex import PROGRAM
from tests.live.codex.values import PATHS, WRONG, document, inline, setting
from tests.support.places import CODEX, MANAGED, PROFILE, REQUIREMENTS, SYSTEM
from tests.support.world import Scenario

Table = dict[str, Any]

_CONFIG, _LIMITS = PROGRAM.catalog.spec(), PROGRAM.catalog.spec(section="requirements")
# cfgctl checks only the types inside these tables, not Codex's further rules for them.
_UNJUDGED = (".mitm", ".gateway_oauth", ".status_line_provider", "_elastic_", ".ema_auth", "config_server", "gateway")
_ROWS = [row for row in PROGRAM.catalog.file("config") if row and not any(part in row for part in _UNJUDGED)]
_LIMIT_ROWS = [row for row in PROGRAM.catalog.file("requirements") if not any(part in row for part in _UNJUDGED)]
_FEATURES = [name for name in _CONFIG.child("features").names if name != "tool_registry"]
_ALIASES = {row: held["alias_of"] for row, held in PROGRAM.catalog.file("config").items() if "alias_of" in held}
# The layers of a stack draw on the same few themes, so that they meet.
_THEMES = (
    ("approval_policy", "approvals_reviewer", "sandbox_mode"),
    ("approval_policy", "sandbox_mode", "default_permissions"),
    ("default_permissions", "permissions.*.extends", "permissions.*.filesystem.*", "permissions.*.network.domains.*"),
    ("mcp_servers.*.command", "mcp_servers.*.args", "mcp_servers.*.enabled", "mcp_servers.*.env.*"),
    ("mcp_servers.*.url", "mcp_servers.*.startup_timeout_ms", "mcp_servers.*.startup_timeout_sec"),
    ("model_provider", "model_providers.*.base_url", "model_providers.*.env_key", "model_providers.*.http_headers.*"),
    ("log_dir", "sandbox_workspace_write.writable_roots", "js_repl_node_path", "mcp_servers.*.enabled"),
    tuple(f"shell_environment_policy.{name}" for name in ("filters", "filters.*", "exclude", "include_only", "set.*")),
    ("features.code_mode", "features.code_mode_only", "features.sleep_tool", "features.network_proxy"),
    ("web_search", "features.web_search", "features.web_search_cached", "tools.web_search"),
    ("otel.exporter", "otel.environment", "notify", "allow_login_shell", "forced_login_method", "model"),
)
_COMMON_LIMITS = (
    "allowed_approval_policies", "allowed_approvals_reviewers", "allowed_sandbox_modes", "allowed_sandbox_modes",
    "allowed_web_search_modes", "allowed_permission_profiles", "features", "mcp_servers", "otel", "log_dir",
    "allow_login_shell", "model_providers.*", "permissions.filesystem.deny_read[]", "allowed_login_methods[]",
)  # fmt: skip
_BUILT_IN_PROFILES = (":read-only", ":workspace", ":danger-full-access")
_DEDICATED = (
    ["-p", "work"], ["--profile=work"], ["-s", "read-only"], ["-s", "workspace-write"], ["-a", "never"],
    ["--sandbox", "danger-full-access"], ["-a", "on-request"], ["--yolo"], ["--approve-for-me"],
)  # fmt: skip


def random_stack(seed: int) -> Scenario:
    return _Builder(seed).build()


class _Builder:
    def __init__(self, seed: int) -> None:
        self.random = random = Random(seed)
        self.scenario = Scenario()
        self.rows = [row for theme in random.sample(_THEMES, 2) for row in theme] + random.sample(_ROWS, 4)
        self.rows += [row for row in random.choice(list(_ALIASES.items())) if "[" not in row]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def build(self) -> Scenario:
        scenario = self.scenario
        folders = self._folders()
        tables = {name: self._layer() for name, share in ((SYSTEM, 0.4), (CODEX, 0.9)) if self.chance(share)}
        tables |= {f"{folder}/.codex/config.toml": self._layer() for folder in folders if self.chance(0.5)}
        if self.chance(0.2):
            tables[MANAGED] = self._layer()
        if self.chance(0.3):
            tables[REQUIREMENTS] = self._requirements()
        self._flags(tables)
        self._trust(tables, folders)
        if self.chance(0.05):
            scenario.variables["CODEX_HOME"] = "$ROOT/other home"
            tables = {name.replace("home/.codex", "other home"): table for name, table in tables.items()}
            scenario.files["other home/keep"] = ""
        scenario.files |= {name: document(table) for name, table in tables.items()}
        return scenario

    def _folders(self) -> list[str]:
        """The folders down to the working one, in a checkout, a worktree, a submodule or none of these."""
        random, files = self.random, self.scenario.files
        top = random.choice(("repo", "repo", "tree"))
        folders = [top, f"{top}/sub dir", f"{top}/sub dir/é"][: random.randint(1, 3)]
        self.scenario.cwd = folders[-1]
        files[random.choice(["repo/.git/HEAD"] * 6 + ["repo/.git/empty", "repo/plain"])] = "ref: refs/heads/main\n"
        if top == "tree":
            private = random.choice(["repo/.git/worktrees/w"] * 4 + ["repo/.git/modules/w"])
            files["tree/.git"] = f"gitdir: {random.choice(('$ROOT', '..'))}/{private}\n"
            for name, text in (("gitdir", "$ROOT/tree/.git\n"), ("commondir", "../..\n")):
                if self.chance(0.9):
                    files[f"{private}/{name}"] = text
        for marker in (".git/HEAD", "marker"):
            if len(folders) > 1 and self.chance(0.2):
                files[f"{random.choice(folders[1:])}/{marker}"] = ""
        return folders

    def _trust(self, tables: dict[str, Table], folders: list[str]) -> None:
        random = self.random
        holders = [name for name in tables if name != REQUIREMENTS] + [CODEX] * 4
        for folder in random.choices([*folders, folders[0], "repo", "repo", "repo/", ""], k=random.randint(0, 3)):
            level = random.choice(("trusted", "trusted", "trusted", "untrusted"))
            entry = {"projects": {f"$ROOT/{folder}": {"trust_level": level}}}
            _merge(tables.setdefault(random.choice(holders), {}), entry)
        if self.chance(0.15):
            markers = random.choice(([], ["marker"], ["marker", ".git"]))
            tables.setdefault(random.choice(holders), {})["project_root_markers"] = markers

    def _flags(self, tables: dict[str, Table]) -> None:
        random, args = self.random, self.scenario.args
        if self.chance(0.35):
            for key, value in (leaf for _ in range(random.randint(1, 2)) for leaf in keys.leaves(self._setting())):
                cut = next((index for index, part in enumerate(key) if "." in part), len(key))
                cut = random.randint(1, cut) if self.chance(0.2) else cut
                args += ["-c", f"{'.'.join(key[:cut])}={inline(keys.nest(key[cut:], value))}"]
        for _ in range(random.choice((0, 0, 0, 0, 1, 2))):
            args += [random.choice(("--enable", "--disable")), self._feature()]
        if self.chance(0.05):
            args.append("--strict-config")
        elif self.chance(0.15):
            args += [word for flag in random.sample(_DEDICATED, random.choice((1, 1, 2))) for word in flag]
            tables[PROFILE] = self._layer()
            for number, name in enumerate(tables):
                if name != REQUIREMENTS and self.chance(0.5):
                    tables[name]["developer_instructions"] = f"said-by-{number}"

    def _feature(self) -> str:
        near = [row.split(".")[1] for row in self.rows if row.startswith("features.") and '"' not in row]
        return self.random.choice(near if near and self.chance(0.7) else _FEATURES)

    def _layer(self) -> Table:
        table: Table = {}
        for _ in range(self.random.randint(1, 4)):
            _merge(table, self._setting())
        return table

    def _setting(self) -> Table:
        random = self.random
        row = random.choice(self.rows)
        if row == "default_permissions":
            name = random.choice((*_BUILT_IN_PROFILES, "a"))
            return {row: name} | ({"permissions": {"a": {}}} if name == "a" and self.chance(0.9) else {})
        if row == "model_provider":
            name = random.choice(("a", "ollama", "openai", "amazon-bedrock", "gcp"))
            return {row: name} | ({"model_providers": {"a": {"name": "A"}}} if self.chance(0.7) else {})
        value = random.choice(_BUILT_IN_PROFILES[:2] * 3 + ("a", "b")) if row.endswith(".extends") else None
        table = setting(random, _CONFIG, row, random.choice(WRONG) if self.chance(0.02) else value)
        if "permissions" in table and self.chance(0.9):
            table["default_permissions"] = next(iter(keys.typed(table, ("permissions",), dict)), ":workspace")
        self._damage(table)
        return table

    def _damage(self, table: Table) -> None:
        """Leave out what another layer may supply, add an unknown key, or put a scalar in a table's place."""
        random = self.random
        for name, needed in (("mcp_servers", "command"), ("model_providers", "name")):
            for member in keys.typed(table, (name,), dict).values():
                if isinstance(member, dict) and self.chance(0.15):
                    member.pop(needed, None)
        key = random.choice([key for key, _ in keys.leaves(table)])
        above = key[: random.randrange(len(key))]
        if self.chance(0.04):
            keys.dig(table, above)["no_such_key"] = random.choice((True, "word"))
        elif self.chance(0.015):
            keys.dig(table, above)[key[len(above)]] = random.choice(WRONG)

    def _requirements(self) -> Table:
        table: Table = {}
        for _ in range(self.random.randint(1, 3)):
            _merge(table, self._limit(self.random.choice(_COMMON_LIMITS if self.chance(0.8) else _LIMIT_ROWS)))
        return table

    def _limit(self, row: str) -> Table:
        random = self.random
        if row == "features":
            return {row: {self._feature(): self.chance(0.5)}}
        if row == "allowed_permission_profiles":
            allowed = {name: self.chance(0.85) for name in _BUILT_IN_PROFILES}
            return {row: allowed} | ({"default_permissions": random.choice(list(allowed))} if self.chance(0.5) else {})
        if "mcp_servers" in row:
            prefix = {"match": "prefix", "value": random.choice(("a.", "t"))}
            program = {"executable": "no-such-program-1", "args": random.choice(([], [prefix]))}
            identities = ({"command": "no-such-program-1"}, {"url": "a.invalid/v1"}, {"url": prefix})
            return {"mcp_servers": {"a": {"identity": random.choice((*identities, {"command": program}))}}}
        if row == "log_dir":
            return {row: random.choice(PATHS)}
        table = setting(random, _LIMITS, row)
        if table.get(row) == [] and self.chance(0.9):
            return self._limit(row)
        if row == "allowed_sandbox_modes" and self.chance(0.9):
            table[row].append("read-only")
        return table


def _merge(into: Table, table: Table) -> None:
    for name, value in table.items():
        if isinstance(value, dict) and isinstance(into.get(name), dict):
            _merge(into[name], value)
        else:
            into[name] = value
