"""Whether Codexify's exec allowlist lets a command run."""

from cfgctl.formats.shell import Script
from cfgctl.model import Verdict
from cfgctl.resolve import Resolution
from cfgctl.resolve.decisions import Decision, Match


def decide(stack: Resolution[None], source: str) -> Decision:
    if stack.value(("exec", "mode")) != "allowlist":
        return Decision(Verdict.ALLOW, 'exec.mode is "unrestricted", so every command may run.')
    script = Script(source)
    if "command_substitution" in script.constructs:
        return Decision(Verdict.DENY, "In allowlist mode, command substitution is refused.")
    if not script.is_valid or not script.commands:
        return Decision(Verdict.DENY, "In allowlist mode, a command that cannot be taken apart is refused.")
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
        names = ", ".join(dict.fromkeys(unlisted))
        return Decision(Verdict.DENY, f"exec.extraAllowedCommands does not list {names}.", matches)
    for match in matches:
        match.decides = True
    return Decision(Verdict.ALLOW, "exec.extraAllowedCommands lists the program at every command position.", matches)
