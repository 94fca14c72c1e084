"""The checks that are the same for every program. A check is a generator: it neither prints nor raises."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from cfgctl import keys
from cfgctl.core import legacy, suggest
from cfgctl.core.env import Env
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.layers import Layer
from cfgctl.core.stack import Stack
from cfgctl.model import Key
from cfgctl.secrets import exposure, mask


def findings(stack: Stack, secrets_under: Key = ()) -> list[Finding]:
    found = advised(stack)
    for layer in stack.layers:
        if layer.report:
            found += _in_layer(stack, layer)
        if layer.document and layer.name != "env" and layer.state != "disabled":
            spec = layer.report.spec if layer.report else stack.spec
            found += exposure.findings(stack.env, layer.name, layer.document, spec, secrets_under)
    checks = stack.program.part("checks")
    return found + list(checks.check(stack) if checks else ())


def advised(stack: Stack) -> list[Finding]:
    """The faults met while loading, each with a next step if the catalog knows one."""
    old_forms: dict[Layer, dict[Key, legacy.OldForm]] = {}
    for finding in stack.findings:
        origin = finding.origin
        layer = next((layer for layer in stack.layers if layer.report and layer.document is origin.document), None)
        if finding.code == "syntax" and _is_repairable(origin):
            finding.fix = "unsafe"
        if finding.hint or not origin.key or not layer or not layer.report:
            continue
        if layer not in old_forms:
            old_forms[layer] = {form.key: form for form in legacy.in_layer(stack.program.catalog, layer)}
        value = keys.dig(origin.document.data if origin.document else layer.data, origin.key)
        if form := old_forms[layer].get(origin.key):
            finding.hint, finding.fix = form.why, None if form.tier == "manual" else form.tier
        elif meant := suggest.for_key(stack.program, origin.key, value, layer.report.spec):
            finding.hint = meant.hint
    return list(stack.findings)


def _is_repairable(origin: Origin) -> bool:
    from cfgctl.formats import repairs

    return bool(origin.document and repairs.repair(origin.document.dialect.syntax, origin.document.text)[1])


def _in_layer(stack: Stack, layer: Layer) -> Iterator[Finding]:
    assert layer.report
    document, program = layer.document, stack.program
    told = {finding.origin.key for finding in stack.findings if finding.origin.document is document}
    for gone in layer.withdrawn:
        if gone.code and layer.state == "active":
            told.add(gone.origin.key)
            message = f"{keys.dotted(gone.origin.key)} has no effect: {gone.reason}"
            yield Finding("warning", gone.code, gone.origin, message, gone.hint)
    if not document:
        return
    for form in legacy.in_layer(program.catalog, layer):
        if form.key not in told and form.key[:1] not in told:
            told.add(form.key)
            code, does = (
                ("deprecated-key", "is deprecated") if form.state == "works" else ("removed-key", "does nothing")
            )
            if form.state == "fatal":
                does = f"is refused by {program.title} wherever it takes effect"
            what = f" = {mask.shown(form.key, None, form.value)}" if "when" in form.row else ""
            origin = Origin(layer.name, document, form.key)
            yield Finding("warning", code, origin, f"{keys.dotted(form.key)}{what} {does}", form.why, fix=form.tier)
    for key in layer.report.unknown:
        if key not in told and key[:2] not in told and key[-1] != "$schema":
            yield unknown_key(stack, layer, key)
    for key, spec, _ in layer.report.marked:
        if spec.get("later") and not any(above.get("later") for above in stack.spec.trail(key[:-1])):
            message = f"{keys.dotted(key)} belongs to releases after {program.title} {program.catalog.release}"
            yield Finding("note", "later-key", layer.origin(key), message)
    if document.repeats_names:
        yield from _repeated(layer, told)


def unknown_key(stack: Stack, layer: Layer, key: Key) -> Finding:
    assert layer.report and layer.document
    program, written = stack.program, layer.written(key)
    if layer.report.spec is stack.spec and (side := program.side_root(key)):
        message = f"{keys.dotted(written)} is a key of the {side[0]} file, and does nothing in this one"
        return Finding("warning", "misplaced-key", layer.origin(key), message, "Move it there, or remove it.")
    meant = suggest.for_key(program, key, keys.dig(layer.document.data, written), layer.report.spec)
    message = (
        f"{keys.dotted(written)} is not a key of {program.title} {program.catalog.release}, and does nothing there"
    )
    hint = meant.hint if meant else "Remove it, unless a newer release added it."
    return Finding("warning", meant.code if meant else "unknown-key", layer.origin(key), message, hint)


def _repeated(layer: Layer, told: set[Key]) -> Iterator[Finding]:
    assert layer.document
    for earlier, last in layer.document.outline.repeated():
        if last.key not in told:
            origin = Origin(layer.name, layer.document, last.key, position=layer.document.position(earlier.start))
            message = f"{keys.dotted(last.key)} is a duplicate key, and the later one replaces this one whole"
            severity = "error" if layer.document.text[earlier.value] in "[{" else "warning"
            yield Finding(severity, "duplicate-key", origin, message, "Merge the two.", related=layer.origin(last.key))


def literal_variables(layer: Layer, patterns: tuple[Key, ...], hint: str) -> Iterator[Finding]:
    """For programs to call on the keys where people expect ${VAR} to be expanded."""
    if not layer.document or not layer.report or "$" not in layer.document.text:
        return
    for pattern in patterns:
        for key, value in keys.expand(pattern, layer.document.data):
            found = re.search(r"\$\{[A-Za-z_][\w:]*|^\$[A-Z_]{2,}(?=/|$)", value) if isinstance(value, str) else None
            if found:
                name = found[0] + "}" * ("{" in found[0])
                message = f"{keys.dotted(key)} holds {name}, which stays literal text: variables are not expanded here"
                yield Finding("warning", "literal-variable", Origin(layer.name, layer.document, key), message, hint)


def hook_script(env: Env, origin: Origin, command: str, known: dict[str, str], base: str) -> Iterator[Finding]:
    """Checks the script of a hook command, where the command plainly names one."""
    words = [
        word.replace('"', "").replace("'", "") for word in re.findall(r"""(?:"[^"]*"|'[^']*'|[^\s"';|&])+""", command)
    ]
    is_run_directly = not (len(words) > 1 and words[0] in ("bash", "sh", "zsh", "python", "python3", "node", "ruby"))
    script = words[0 if is_run_directly else 1] if words else ""
    if env.isolated and script.startswith(("/", "~", "$HOME", "${HOME}")):
        return
    for name, value in {**known, "HOME": env.home}.items():
        script = script.replace("${" + name + "}", value).replace("$" + name, value)
    if "/" not in script or re.search(r"[$`*?=(<>\\]", script):
        return
    path = env.absolute(env.expand_home(script), base)
    status = env.status(path)
    if not status:
        yield Finding(
            "warning", "hook-script", origin, f"this hook's script does not exist: {path}", "Correct the path."
        )
    elif is_run_directly and not status.st_mode & 0o111 and os.name != "nt":
        yield Finding(
            "warning", "hook-script", origin, f"this hook's script is not executable: {path}", "Run chmod +x on it."
        )
