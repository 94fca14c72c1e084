"""Random Codex stacks that mix old keys with their successors. One seed always gives the same stack."""

import json
import posixpath
from random import Random
from typing import Any, NamedTuple

Files = dict[str, str]  # by path below the root, which is written $ROOT
Layer = dict[str, Any]  # by dotted key

SYSTEM, USER = "etc/codex/config.toml", "home/.codex/config.toml"
_PROJECTS = {"work/a": ("work/a/sub", "work/a/sub/deep"), "work/b": ("work/b/sub",)}
_SWITCH = (True, False)


def _switches(*keys: str) -> dict[str, tuple[Any, ...]]:
    return dict.fromkeys(keys, _SWITCH)


_SEARCH = _switches("features.web_search", "features.web_search_request", "features.web_search_cached") | {
    "web_search": ("live", "cached", "indexed", "disabled")
}
_RENAMED_FEATURES = {
    "connectors": "apps", "request_permissions": "exec_permission_approvals", "memory_tool": "memories",
    "telepathy": "chronicle", "codex_hooks": "hooks", "imagegenext": "image_generation",
    "enable_experimental_windows_sandbox": "experimental_windows_sandbox",
}  # fmt: skip
_REVIEWERS = ("guardian_subagent", "auto_review", "user")
# The layers of a stack draw on the same few themes, so that they meet. Search has the most ways to go wrong.
_THEMES = (
    *[_SEARCH] * 5,
    *(_switches(f"features.{old}", f"features.{new}") for old, new in _RENAMED_FEATURES.items()),
    *[_switches("features.collab", "features.multi_agent", "agents.enabled")] * 2,
    *[{"mcp_servers.docs.startup_timeout_ms": (1500, 20000), "mcp_servers.docs.startup_timeout_sec": (5, 20)}] * 2,
    {"agents.max_threads": (2, 3), "agents.max_concurrent_threads_per_session": (3, 4)},
    {
        "approval_policy": ("on-failure", "on-request", "never"),
        "sandbox_mode": ("read-only", "workspace-write", "danger-full-access"),
    },
    {"approvals_reviewer": _REVIEWERS, "apps.mail.approvals_reviewer": _REVIEWERS},
    _switches("disable_paste_burst", "tui.disable_paste_burst"),
    _switches("tui.whimsy", "tui.effects.starfield"),
    _switches("memories.no_memories_if_mcp_or_web_search", "memories.disable_on_external_context"),
    # These do nothing, but Codex refuses both spellings together, even across layers.
    {"ghost_snapshot.ignore_untracked_files_over_bytes": (1,), "ghost_snapshot.ignore_large_untracked_files": (2,)},
    # Codex ignores the first of each pair, so renaming it would switch it on.
    _switches("tools.web_search", "tools.web_search_request") | {"web_search": _SEARCH["web_search"]},
    _switches("tools.view_image", "features.view_image_tool", "features.view_image"),
    _switches("features.transcript_v2", "tui.fullscreen_transcript"),
    {"model_personality": ("friendly", "pragmatic"), "personality": ("friendly", "pragmatic")},
    {"background_terminal_timeout": (1000,), "background_terminal_max_timeout": (2000,)},
)  # fmt: skip
_DEAD = {
    "preferred_auth_method": "apikey", "disable_response_storage": True, "experimental_use_unified_exec_tool": False,
    "features.experimental_use_unified_exec_tool": False, "features.rmcp_client": True, "features.skills": False,
    "tools.streamable_shell": True, "js_repl_node_path": "/usr/bin/node", "agents.job_max_runtime_seconds": 60,
    "mcp_servers.docs.type": "stdio",
}  # fmt: skip
_FATAL = {"profile": "fast", "approval_policy": "full-auto", "model_provider": "ollama-chat"}


class Stack(NamedTuple):
    files: Files
    folders: list[str]  # any other folder reads the same files as one of these
    profiles: list[str]
    start: str
    argv: list[str]


def profile_file(name: str) -> str:
    return f"home/.codex/{name}.config.toml"


def random_stack(seed: int) -> Stack:
    return _Builder(seed).build()


class _Builder:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.choices = {key: values for theme in self.random.sample(_THEMES, 3) for key, values in theme.items()}

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def layer(self) -> Layer:
        share = self.random.choice((0.15, 0.3, 0.5))
        layer = {key: self.random.choice(values) for key, values in self.choices.items() if self.chance(share)}
        for pool, odds in ((_DEAD, 0.2), (_FATAL, 0.01)):
            if self.chance(odds):
                layer.update([self.random.choice(list(pool.items()))])
        if any(key.startswith("mcp_servers.") for key in layer) and self.chance(0.9):
            layer |= {"mcp_servers.docs.command": "docs-server", "mcp_servers.docs.enabled": False}
        return layer

    def build(self) -> Stack:
        random = self.random
        profiles = random.sample(("fast", "careful"), random.choice((0, 0, 1, 1, 2)))
        shared = [USER, *[SYSTEM] * self.chance(0.3)]
        layers = {name: self.layer() for name in [*shared, *map(profile_file, profiles)]}
        by_profile = [profile_file(name) for name in profiles] or [USER]
        folders, files = ["elsewhere"], {}
        for project in list(_PROJECTS)[: random.choice((1, 2))]:
            nested = [folder for folder in _PROJECTS[project] if self.chance(0.4)]
            folders += [project, *nested]
            files[f"{project}/.git/HEAD"] = "ref: refs/heads/main\n"
            layers |= {f"{folder}/.codex/config.toml": self.layer() for folder in [project] * self.chance(0.9) + nested}
            for folder in [project] * self.chance(0.95) + [folder for folder in nested if self.chance(0.1)]:
                holder = random.choice(by_profile if self.chance(0.2) else shared)
                level = "untrusted" if self.chance(0.1) else "trusted"
                layers[holder][f'projects."$ROOT/{folder}".trust_level'] = level
        if self.chance(0.2):
            name = random.choice(("fast", "old", "old"))
            holder = USER if self.chance(0.7) else random.choice(list(layers))
            table = {key: value for key, value in self.layer().items() if not key.startswith("mcp_servers.")}
            layers[holder] |= {f"profiles.{name}.{key}": value for key, value in {"model": "gpt-5.5", **table}.items()}
            profiles = sorted({*profiles, name})
        files |= {name: self.text(layer) for name, layer in layers.items()}
        start = random.choice([*folders, *folders[1:], "home", "work", "work/a/src"])
        argv = ["migrate", "--write"]
        if self.chance(0.35):
            path = random.choice([*folders[1:], *folders[1:], *layers, "work", "home/.codex"])
            argv.append(f"$ROOT/{path}" if self.chance(0.5) else posixpath.relpath(f"/{path}", f"/{start}"))
        return Stack(files, folders, profiles, start, argv)

    def text(self, layer: Layer) -> str:
        with_headers = self.chance(0.7)
        tables: dict[str, str] = {"": ""}
        for key, value in self.random.sample(list(layer.items()), len(layer)):
            table, _, name = key.rpartition(".") if with_headers else ("", "", key)
            tables[table] = tables.get(table, f"[{table}]\n") + f"{name} = {json.dumps(value)}\n"
        return "".join(tables[table] for table in sorted(tables))
