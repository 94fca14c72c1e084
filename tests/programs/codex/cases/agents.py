"""Which custom agents are offered. The live tests put the same tables to Codex."""

from tests.programs.codex.cases.common import FLAGS, Case
from tests.support.places import CODEX, MANAGED, TRUSTED

AGENTS, PROJECT_AGENTS = "home/.codex/agents/", "repo/.codex/agents/"


def role(path, name="r", more="", described=True):
    description = f'description = "from {path}"\n' * described
    return {path: f'name = "{name}"\n{description}developer_instructions = "x"\n{more}'}


def declared(name, file=None, within=CODEX):
    return f'[agents.{name}]\ndescription = "from {within}"\n' + (f'config_file = "{file}"\n' if file else "")


GOOD_SETTINGS = [
    'approval_policy = "untrusted"', 'profile = "a"', 'model_provider = "nowhere"', "[tui]\nunknown = 1",
    'nickname_candidates = ["a b-_"]', '[mcp_servers.s]\ncommand = "true"\nenabled = false',
    "[agents]\nmax_threads = 1",
]  # fmt: skip
BAD_SETTINGS = [
    "[mcp_servers.s]\nenabled = false", '[model_providers.p]\nbase_url = "a"', '[model_providers.openai]\nname = "a"',
    'approval_policy = "a"', "model = 1", 'tools = ["a"]', 'config_file = "a"', '"$schema" = "a"', "[hooks]\nStop = 1",
    'nickname_candidates = ["a", " a"]', 'nickname_candidates = ["é"]', 'nickname_candidates = "a"', "a = ",
    "[agents]\nmax_threads = 1\nmax_concurrent_threads_per_session = 1",
]  # fmt: skip
AGENT_LAYOUTS = {
    "paths sort by their parts": Case(
        role(AGENTS + "a-b.toml") | role(AGENTS + "a/z.toml"), {"r": AGENTS + "a/z.toml"}
    ),
    "names": Case(
        role(AGENTS + ".a.toml", " a b ") | role(AGENTS + ".toml", "b") | role(AGENTS + "c.TOML", "c"),
        {"a b": AGENTS + ".a.toml"},
    ),
    "an inherited description": Case(
        role(AGENTS + "a.toml") | role(PROJECT_AGENTS + "a.toml", described=False) | {CODEX: TRUSTED},
        {"r": AGENTS + "a.toml"},
    ),
    "no description, but first": Case(role(AGENTS + "a.toml", described=False) | role(AGENTS + "b.toml"), {}),
    "a rejected file leaves the lower": Case(
        role(AGENTS + "a.toml") | role(PROJECT_AGENTS + "a.toml", more="unknown = 1") | {CODEX: TRUSTED},
        {"r": AGENTS + "a.toml"},
    ),
    "a rejected table leaves its file to be found": Case(
        role(AGENTS + "a.toml") | {CODEX: declared("q", "agents/a.toml") + "nickname_candidates = []"},
        {"r": AGENTS + "a.toml"},
    ),
    "the file's name wins": Case(
        role(AGENTS + "a.toml", described=False) | {CODEX: declared("q", "agents/a.toml")}, {"r": CODEX}
    ),
    "declared files": Case(
        {CODEX: "".join(declared(name, f"{name}.toml") for name in "abc")}
        | {"home/.codex/a.toml": 'name = " "', "home/.codex/b.toml": 'developer_instructions = " "'},
        {"a": CODEX},
    ),
    "a flag": Case(role(AGENTS + "a.toml"), {"r": FLAGS}, flags=("-c", f'agents.r.description="from {FLAGS}"')),
    "managed": Case(role(AGENTS + "a.toml") | {MANAGED: declared("r", within=MANAGED)}, {"r": MANAGED}),
    **{
        setting: Case(role(AGENTS + "a.toml") | {CODEX: setting}, {})
        for setting in ("agents.enabled = false", "agents.max_depth = 0", "features.multi_agent = false")
    },
    "settings": Case(
        {
            path: text
            for number, setting in enumerate(GOOD_SETTINGS + BAD_SETTINGS)
            for path, text in role(f"{AGENTS}{number}.toml", f"r{number}", setting).items()
        },
        {f"r{number}": f"{AGENTS}{number}.toml" for number in range(len(GOOD_SETTINGS))},
    ),
}
