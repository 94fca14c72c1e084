"""What validate says about Codexify's settings, beyond what stops it from starting."""

from collections.abc import Iterator

from cfgctl.checks import common
from cfgctl.model import Code, Key, Scope, Table, keys
from cfgctl.resolve import Finding, Resolution, warning
from cfgctl.system import inside

_LITERAL: tuple[Key, ...] = (
    ("apiKey",), ("worktrees", "root"), ("audit", "logFile"), ("memory", "dir"), ("skills", "dirs", "*"),
    ("mcpServers", "*", "env", "*"), ("mcpServers", "*", "httpHeaders", "*"), ("mcpServers", "*", "url"),
    ("mcpServers", "*", "command"), ("mcpServers", "*", "cwd"),
)  # fmt: skip
_HTTP_TYPES = ("http", "streamable-http", "streamable_http")


def check(stack: Resolution[None]) -> Iterator[Finding]:
    own = stack.named(Scope.USER)[0]
    yield from common.literal_variables(
        own, _LITERAL, "Write the value out; for headers, envHttpHeaders names a variable."
    )
    script = ("worktrees", "allowSetupScript")
    if stack.value(script) is True:
        message = "worktrees.allowSetupScript lets a repository choose a script that runs outside the exec policy"
        yield warning(Code.SETUP_SCRIPT, stack.blame(script), message, "Turn it off unless you trust every project.")
    commands = ("exec", "extraAllowedCommands")
    if stack.typed(commands, list) and stack.value(("exec", "mode")) != "allowlist":
        message = 'exec.extraAllowedCommands has no effect: exec.mode is not "allowlist", so every command may run'
        yield warning(Code.IGNORED_KEY, stack.blame(commands), message)
    for name in keys.typed(own.data, ("mcpServers",), dict):
        key = ("mcpServers", name)
        is_partial = stack.env.isolated and not {"command", "url"} & set(stack.typed(key, dict))
        if not is_partial and (why := server_fault(stack, stack.typed(key, dict))):
            message = f"{keys.dotted(key)} {why}"
            yield warning(Code.BAD_SERVER, own.origin(key), message, cost="Codexify skips this server")
    yield from _catalogue(stack)


def server_fault(stack: Resolution[None], server: Table) -> str | None:
    command, url = (keys.typed(server, (name,), str).strip() for name in ("command", "url"))
    if server.get("disabled") is True:
        return None
    if bool(command) == bool(url) or ("command" in server and "url" in server):
        return "needs exactly one of command and url"
    for name in ("bearerTokenEnvVar", "httpHeaders", "envHttpHeaders") if command else ("cwd", "args", "env"):
        if server.get(name):
            return f"has {name}, which does not go with {'command' if command else 'url'}"
    kinds = ("stdio",) if command else _HTTP_TYPES
    if str(server.get("type", kinds[0])).lower() not in kinds:
        return f"has a type other than {kinds[0]}"
    if any(type(value) in (int, float) and value < 0 for value in server.values()):
        return "has a negative timeout"
    variable = keys.typed(server, ("bearerTokenEnvVar",), str)
    headers = [*keys.typed(server, ("httpHeaders",), dict), *keys.typed(server, ("envHttpHeaders",), dict)]
    if variable and "authorization" in map(str.lower, headers):
        return "has both bearerTokenEnvVar and an Authorization header"
    if variable and not stack.env.isolated and not stack.env.variables.get(variable):
        return f"takes its token from {variable}, which is not set here"
    return None


def _catalogue(stack: Resolution[None]) -> Iterator[Finding]:
    env, work = stack.env, stack.typed(("workDir",), str)
    for layer, key, entry in stack.items(("projectCatalog", "entries")):
        path = env.absolute(keys.typed(entry, ("path",), str), work)
        is_usable = env.isolated or not work or (env.is_folder(path) and inside(env.real(path), env.real(work)))
        if not keys.typed(entry, ("path",), str) or not is_usable:
            message = f"{keys.dotted(key)} needs the path of an existing folder within workDir"
            yield warning(Code.BAD_SERVER, layer.origin(key), message, cost="Codexify skips this entry")
