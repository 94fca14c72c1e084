"""Claude Code's decisions, as tables. The live tests hold the real program to the same tables."""

from typing import NamedTuple

from tests.support.places import CLAUDE
from tests.support.world import Link, Scenario

FILES = (
    "repo/a.txt", "repo/b.txt", "repo/.env", "repo/sub/c.txt", "repo/sub/.env", "repo/x/sub/c.txt", "repo/secret/k",
    "repo/out/o", "outside/f", "home/h",
)  # fmt: skip
LINKS = {
    "repo/link": "../outside/f",
    "repo/dlink": "../outside",
    "repo/envlink": ".env",
    "outside/back": "../repo/a.txt",
}


def scenario(settings):
    skill = "---\nname: tidy\ndescription: Tidies\nallowed-tools: Bash\n---\nTidy up.\n"
    links = {name: Link(target) for name, target in LINKS.items()}
    return Scenario(
        dict.fromkeys(FILES, "x\n") | {CLAUDE: settings, "home/.claude/skills/tidy/SKILL.md": skill} | links
    )


class Table(NamedTuple):
    """¦ or a line break parts the calls. In one, ⏎ is a line break and (@ starts at the project. Most are scripts."""

    permissions: dict
    allow: str = ""
    ask: str = ""
    deny: str = ""

    @property
    def settings(self):
        return {"permissions": self.permissions, "useAutoModeDuringPlan": False}

    def rows(self):
        for decision in ("allow", "ask", "deny"):
            for call in filter(None, map(str.strip, getattr(self, decision).replace("\n", "¦").split("¦"))):
                is_tool = call.startswith(("Read(", "Write(", "Web", "Skill(", "Agent(", "mcp__"))
                call = call.replace("(@", "($ROOT/repo/").replace("⏎", "\n")
                yield call if is_tool else f"Bash({call})", decision


TABLES = {
    "read-only commands": Table(
        {},
        allow="""ls -la ¦ cat a.txt | wc -l ¦ ls; pwd ¦ grep -rn a . ¦ grep -A3 a a.txt ¦ wc -l *.txt ¦ echo 'é'
            date +%s
            git status -sb ¦ git log --oneline -5 ¦ git log --format=%h ¦ git branch -a ¦ git stash list ¦ docker ps
            find . -name '*.txt' ¦ sed -n 1,5p a.txt ¦ sed s/a/b/ ¦ jq -r .a a.txt ¦ node -v ¦ timeout 5 ls
            du ../outside
            ls 2>&1 | head ¦ cat < a.txt ¦ cd sub && cat c.txt ¦ cd . && git status""",
        ask="""ls; ¦ ls⏎pwd ¦ ls # note ¦ time ls ¦ LC_ALL=C ls ¦ echo é ¦ grep 'a$' a.txt ¦ sort *.txt
            sort -o b a.txt
            uniq a.txt ¦ awk 1 a.txt ¦ env ¦ less a.txt ¦ date 0101 ¦ git branch new ¦ git -C sub status
            git --no-pager log
            git diff --output=b ¦ find . -delete ¦ cat ../outside/f ¦ cat link ¦ cat /dev/null ¦ cd
            cd sub && git status
            echo a > b ¦ [ -f a.txt ] ¦ /bin/cat a.txt""",
    ),
    "what a prefix rule allows": Table(
        {"allow": ["Bash(make:*)", "Edit(out/**)"]},
        allow="""make ¦ make  a ¦ "make" a ¦ make a; ¦ make a # note ¦ ! make ¦ make $HOME ¦ make *.txt
            make ../outside/f
            make <<'E'⏎$a⏎E ¦ make -m "$(cat <<'E'⏎a⏎E⏎)" ¦ make <<< a ¦ make >> out/o ¦ make &> /dev/null
            make || true
            timeout -s KILL 5s make ¦ nice -n 5 make ¦ stdbuf -oL make ¦ command make ¦ xargs make ¦ CI=1 make
            LANG=C make ¦ cd sub && make | head""",
        ask="""makes ¦ ./make ¦ make & ¦ (make) ¦ { make; } ¦ make |& cat ¦ make $A ¦ make $(pwd) ¦ make {a,b}
            make a\\ b
            make <<E⏎a⏎E ¦ for i in a; do make; done ¦ if make; then ls; fi ¦ A=1; make ¦ make || exit 1 ¦ make > b
            make > out/* ¦ make 2>/dev/null a ¦ >out/o make ¦ make < ../outside/f ¦ time -p make ¦ xargs -n1 make
            env make
            A=1 make ¦ LANG=1 make ¦ CI='a' make ¦ cd .. && make ¦ cd sub && cd .. && make ¦ cd out && make > o""",
    ),
    "exact and wildcard rules": Table(
        {"allow": ["Bash(make a)", "Bash(npm * test)", "Bash(x; y)", "Bash(x | y)", "Bash(z a:* c)", "Bash(cargo  *)"]},
        allow="make a ¦ make a 2>&1 ¦ nice make a ¦ npm  run test ¦ x; y ¦ z a:b c ¦ cargo",
        ask='make  a ¦ nice make  a ¦ make "a" ¦ make a b ¦ xargs make a ¦ npm test ¦ x | y ¦ x ¦ z a c',
    ),
    "commands that need an exact rule": Table(
        {"allow": [f"Bash({name}:*)" for name in ("find", "eval", "watch", "cp", "rm", "awk", "git", "touch")]},
        allow="find . ! -name a ¦ cp a.txt b ¦ rm -rf sub ¦ awk 1 a.txt ¦ git add ../outside/f",
        ask="""find . -delete ¦ find . -name *.txt ¦ eval a ¦ watch a ¦ cp -r sub b ¦ rm *.txt ¦ rm -rf .
            rm ../outside/f
            awk 1 ../outside/f ¦ cd sub && git add a ¦ cd sub && touch b ¦ touch .git/b""",
    ),
    "what a deny rule sees": Table(
        {"allow": ["Bash"], "deny": ["Bash(make a)", "Bash(curl:*)"], "ask": ["Bash(git push:*)"]},
        allow="""make a b ¦ sh -c 'curl x' ¦ eval curl x ¦ npx curl ¦ command -v curl ¦ cat <<'E'⏎curl x⏎E ¦ make $A
            cat ../outside/f ¦ echo a > ../outside/b""",
        ask="git push ¦ ls && sudo git push -f ¦ echo a > .git/b ¦ rm -rf ~",
        deny="""make  a ¦ make "a" ¦ ./make a ¦ A=1 make a ¦ sudo -u bob make a ¦ env -u A make a ¦ xargs -I {} make a
            flock f curl x ¦ watch curl x ¦ /usr/bin/env curl ¦ echo $(curl x) ¦ f() { curl x; } ¦ git push; curl x
            cat <<E⏎$(curl x)⏎E ¦ curl "x""",
    ),
    "an ask rule that spells the command out": Table(
        {"deny": ["Bash(make *)", "Bash(npm a)"], "ask": ["Bash(make a)", "Bash(make b:*)", "Bash(npm a)"]},
        ask="make a ¦ make b ¦ sudo make b ¦ ls; make a",
        deny="make a b ¦ make b c ¦ make a; make c ¦ npm a",
    ),
    "outside files in commands": Table(
        {"allow": ["Bash(cp:*)", "Bash(cd:*)", "Read(~/h)", "Edit(/$ROOT/outside/**)"], "deny": ["Edit(sub/*)"]},
        allow="cat ../home/h ¦ cp ../outside/f b ¦ Read($ROOT/outside/f)",
        ask="cat ../outside/f ¦ cp ../home/h b ¦ cd x out",
        deny="cp a.txt sub ¦ Write(@envlink)",
    ),
    "path rules in commands": Table(
        {"deny": ["Read(.env)", "Read(secret/**)", "Edit(out/**)"], "ask": ["Read(b.txt)"], "allow": ["Read(~/h)"]},
        allow="cat b.txt ¦ cat .e* ¦ grep .env a.txt ¦ du secret ¦ git log -- .env",
        ask="cd sub && cat c.txt ¦ echo a > secret/k ¦ Read(@b.txt)",
        deny="""cat .env ¦ cat envlink ¦ cat secret/* ¦ ls secret ¦ grep -f .env a.txt ¦ git diff .env ¦ make < .env
            A=1 cat .env ¦ cd secret && cat k ¦ cp .env b ¦ touch out/b ¦ tee out/b ¦ echo a > out/b
            Write(@secret/b)""",
    ),
    "gitignore corners": Table(
        {"deny": [f"Read({rule})" for rule in ("[!b].txt", "#x", "x\\[1\\]", "sub//c.txt", "out/./o", "k/", "*.LOG ")]},
        allow="Read(@a.txt) ¦ Read(@x1) ¦ Read(@out/o) ¦ Read(@secret/k) ¦ Read(@x/sub/c.txt)",
        deny="Read(@b.txt) ¦ Read(@#x) ¦ Read(@x[1]) ¦ Read(@sub/c.txt) ¦ Read(@sub/a.log)",
    ),
    "negation": Table(
        {"deny": ["Read(*.txt)", "Read(!b.txt)", "Read(secret)", "Read(!secret/k)"]},
        allow="Read(@b.txt)",
        deny="Read(@a.txt) ¦ Read(@secret/k)",
    ),
    "a rule that names a link": Table({"deny": ["Read(/$ROOT/repo/dlink/**)"]}, deny="Read($ROOT/outside/f)"),
    "a bare Read denial": Table({"deny": ["Read"]}, allow="cat a.txt", deny="Read(@a.txt) ¦ Write(@b)"),
    "acceptEdits": Table(
        {"defaultMode": "acceptEdits"},
        allow="""touch b ¦ rm -rf sub ¦ cp a.txt b ¦ sed -i s/a/b/ a.txt ¦ echo a > b ¦ Write(@b) ¦ Write(@.github/b)
            Write(@.claude/worktrees/a/b)""",
        ask="""mv a.txt b ¦ tee b ¦ touch b; ¦ touch ../outside/b ¦ Write(@dlink/b) ¦ Write(@.npmrc)
            Write(@sub/.GIT/b) ¦ Write(@.config/git/b) ¦ Write(@.claude/skills/a/SKILL.md)""",
    ),
    "plan": Table(
        {"defaultMode": "plan", "allow": ["Bash(make:*)", "Edit(out/**)", "mcp__s"]},
        allow="make ¦ echo a > out/b ¦ Read(@a.txt)",
        ask="npm test ¦ Write(@out/b) ¦ mcp__s__get_item",
    ),
    "dontAsk": Table({"defaultMode": "dontAsk", "ask": ["Bash(pwd)"]}, allow="ls", deny="pwd ¦ make ¦ Write(@b)"),
    "denyInsteadOfPrompting": Table({"denyInsteadOfPrompting": True}, allow="ls", deny="make ¦ Write(@b)"),
    "bypassPermissions": Table(
        {"defaultMode": "bypassPermissions", "ask": ["Bash(git push)"], "deny": ["Read(.env)"]},
        allow="make $A ¦ echo a > .git/b ¦ Write(@.git/b)",
        ask="git push ¦ rm -rf . ¦ rm -rf *",
        deny="cat .env",
    ),
    "blocks on outside files": Table(
        {
            "blockReadsOutsideWorkingDirectories": True,
            "blockWritesOutsideWorkingDirectories": True,
            "allow": ["Read(//**)", "Edit(//**)"],
        },
        allow="Read(@a.txt) ¦ Write(@b)",
        deny="Read($ROOT/outside/f) ¦ Write($ROOT/outside/b)",
    ),
    "WebFetch": Table(
        {"allow": ["WebFetch(domain:*.a.test)", "WebFetch(domain:b.*)"], "deny": ["WebFetch(domain:react.dev)"]},
        allow="WebFetch(https://y.x.a.test) ¦ WebFetch(https://B.test.:81/x) ¦ WebFetch(https://docs.python.org/3/)",
        ask="WebFetch(https://a.test) ¦ WebFetch(https://b.c.test) ¦ WebFetch(https://b.test@c.test)",
        deny="WebFetch(https://react.dev)",
    ),
    "every domain": Table({"deny": ["WebFetch(domain:*)"]}, deny="WebFetch(https://x.a.test)"),
    "other tools": Table(
        {"allow": ["Skill(ti:*)", "WebSearch(abc)", "mcp__s__get_*"], "deny": ["Task(Explore)", "Agent(Pl*)"]},
        allow="Skill(tidy) ¦ mcp__s__get_item ¦ Agent(Plan)",
        ask="WebSearch(abc) ¦ mcp__s__drop_item",
        deny="Agent(Explore)",
    ),
}

UNKNOWN_TOOLS = ("LS", "MultiEdit", "NotebookRead", "SlashCommand", "TodoRead", "Fetch")

_LOCAL, _REMOTE = {"command": "true"}, {"type": "http", "url": "not an address"}
GOOD_SERVERS = {
    "plain": _LOCAL,
    "a name.with signs": _LOCAL,
    "remote-members": _LOCAL | {"url": 5, "headers": 5, "oauth": 5},
    "timed": _LOCAL | {"timeout": 5000, "alwaysLoad": True, "unheard-of": 1},
    "local-members": _REMOTE | {"args": 5, "command": 5, "env": {"A": 1}},
    "signed-in": _REMOTE | {"oauth": {"clientId": "a", "callbackPort": 1, "scopes": "a b"}},
    "listed-tools": _REMOTE | {"tools": [{"name": "a"}]},
    "socket": _REMOTE | {"type": "ws", "oauth": 5},
}
BAD_SERVERS = {
    "empty": {},
    "number": 5,
    "no-type": {"url": "not an address"},
    "no-url": {"type": "http"},
    "odd-type": _LOCAL | {"type": "local"},
    "numeric-env": _LOCAL | {"env": {"A": 1}},
    "text-timeout": _LOCAL | {"timeout": "5"},
    "negative-timeout": _LOCAL | {"timeout": -1},
    "text-switch": _LOCAL | {"alwaysLoad": "yes"},
    "scope-list": _REMOTE | {"oauth": {"scopes": ["a"]}},
    "star-tools": _REMOTE | {"tools": ["*"]},
    "numeric-helper": _REMOTE | {"headersHelper": 5},
    "editor": _REMOTE | {"type": "sse-ide", "ideName": "a"},
    "workspace": _LOCAL,
}

SERVER_FILES = {
    "home/.claude.json": {"mcpServers": {"a": _LOCAL, "u": _LOCAL | {"args": ["x"], "url": 5}}},
    "repo/.mcp.json": {"mcpServers": {"a": _LOCAL | {"args": ["a"]}, "r": _REMOTE | {"command": "true"}}},
}
# Settings, and the scope that each server is then taken from.
SERVER_FILTERS = [
    ({}, {"a": "project", "r": "project", "u": "user"}),
    ({"disabledMcpjsonServers": ["a"]}, {"a": "user", "r": "project", "u": "user"}),
    ({"deniedMcpServers": [{"serverName": "a"}, {"serverUrl": "*"}]}, {"u": "user"}),
    ({"allowedMcpServers": []}, {}),
    (
        {"allowedMcpServers": [{"serverCommand": ["true", "x"]}, {"serverName": "a"}, {"serverName": "r"}]},
        {"r": "project", "u": "user"},
    ),
]
