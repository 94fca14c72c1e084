"""Whether Codexify's exec allowlist lets a command run."""

from __future__ import annotations

from cfgctl.core.assets import Decision, Match
from cfgctl.core.stack import Stack
from cfgctl.formats.shell import Script


def decide(stack: Stack, source: str) -> Decision:
    if stack.value(("exec", "mode")) != "allowlist":
        return Decision("allow", 'exec.mode is "unrestricted", so every command may run.')
    script = Script(source)
    if "command_substitution" in script.constructs:
        return Decision("deny", "In allowlist mode, command substitution is refused.")
    if not script.is_valid or not script.commands:
        return Decision("deny", "In allowlist mode, a command that cannot be taken apart is refused.")
    listed = {name: layer.origin(key) for layer, key, name in stack.items(("exec", "extraAllowedCommands"))}
    matches, unlisted = [], []
    for command in (command for command in script.commands if command.words):
        program = command.words[0]
        name = program if program in listed else program.rpartition("/")[2]
        if name in listed:
            matches.append(Match(name, "allow", listed[name], command.text))
        else:
            unlisted.append(program)
    if unlisted:
        return Decision(
            "deny", f"exec.extraAllowedCommands does not list {', '.join(dict.fromkeys(unlisted))}.", matches
        )
    for match in matches:
        match.decides = True
    return Decision("allow", "exec.extraAllowedCommands lists the program at every command position.", matches)
