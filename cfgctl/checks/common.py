"""The checks that are the same for every program. A check is a generator: it neither prints nor raises."""

import os
import re
from collections.abc import Iterator
from functools import cache

from cfgctl.catalog import suggest
from cfgctl.checks import exposure
from cfgctl.formats import repairs
from cfgctl.model import MISSING, Code, Key, LayerState, Scope, Severity, Tier, keys
from cfgctl.resolve import Finding, Layer, Origin, Resolution, warning
from cfgctl.secrets import mask
from cfgctl.system import Env


def findings(stack: Resolution, secrets_under: Key = ()) -> list[Finding]:
    found = advised(stack)
    for layer in stack.layers:
        if layer.report:
            found += _in_layer(stack, layer)
        if layer.document and layer.name != Scope.ENV and layer.state != LayerState.DISABLED:
            spec = stack.program.root(layer.name)
            found += exposure.findings(stack.env, layer.name, layer.document, spec, secrets_under)
    return [*found, *stack.program.checker.check(stack)]


def advised(stack: Resolution) -> list[Finding]:
    """The faults met while resolving, each with a next step if the catalog knows one."""
    old_forms = cache(lambda layer: {form.key: form for form in layer.old_forms()})

    def advise(finding: Finding) -> Finding:
        origin = finding.origin
        layer = next((layer for layer in stack.layers if layer.report and layer.document is origin.document), None)
        if finding.code == Code.SYNTAX and _is_repairable(origin):
            return finding._replace(fix=Tier.UNSAFE)
        if finding.hint or not origin.key or not layer or not layer.report:
            return finding
        if form := old_forms(layer).get(origin.key):
            return finding._replace(hint=form.row.why, fix=form.fix)
        value = keys.dig(origin.document.data if origin.document else layer.data, origin.key)
        meant = suggest.for_key(layer.report.spec, origin.key, value)
        return finding._replace(hint=meant.hint) if meant else finding

    return list(map(advise, stack.findings))


def _is_repairable(origin: Origin) -> bool:
    return bool(origin.document and repairs.repair(origin.document.dialect.syntax, origin.document.text)[1])


def _in_layer(stack: Resolution, layer: Layer) -> Iterator[Finding]:
    assert layer.report
    document, program = layer.document, stack.program
    told = {finding.origin.key for finding in stack.findings if finding.origin.document is document}
    for gone in layer.withdrawn:
        if gone.code and layer.state == LayerState.ACTIVE:
            told.add(gone.origin.key)
            message = f"{keys.dotted(gone.origin.key)} has no effect: {gone.reason}"
            yield warning(gone.code, gone.origin, message, gone.hint)._replace(depends_on_layer=True)
    if not document:
        return
    for form in layer.old_forms():
        if form.key not in told and form.key[:1] not in told:
            told.add(form.key)
            code = Code.DEPRECATED_KEY if form.row.state == "works" else Code.REMOVED_KEY
            refused = f"is refused by {program.title} wherever it takes effect"
            does = {"works": "is deprecated", "dead": "does nothing", "fatal": refused}[form.row.state]
            what = "" if form.row.when is MISSING else f" = {mask.shown(form.key, None, form.value)}"
            message, origin = f"{keys.dotted(form.key)}{what} {does}", Origin(layer.name, document, form.key)
            yield Finding(Severity.WARNING, code, origin, message, form.row.why, fix=form.fix)
    for key in layer.report.unknown:
        if key not in told and key[:2] not in told and key[-1] != "$schema":
            yield unknown_key(stack, layer, key)
    for key, spec, _ in layer.report.marked:
        if spec.row.later and not any(above.row.later for above in stack.spec.trail(key[:-1])):
            message = f"{keys.dotted(key)} belongs to releases after {program.described}"
            yield Finding(Severity.NOTE, Code.LATER_KEY, layer.origin(key), message)
    if document.repeats_names:
        yield from _repeated(layer, told)


def unknown_key(stack: Resolution, layer: Layer, key: Key) -> Finding:
    assert layer.report and layer.document
    program, written = stack.program, layer.written(key)
    if layer.report.spec is stack.spec and (side := program.side_layer(key)):
        message = f"{keys.dotted(written)} is a key of the {side} file, and does nothing in this one"
        return warning(Code.MISPLACED_KEY, layer.origin(key), message, "Move it there, or remove it.")
    meant = suggest.for_key(layer.report.spec, key, keys.dig(layer.document.data, written))
    message = f"{keys.dotted(written)} is not a key of {program.described}, and does nothing there"
    hint = meant.hint if meant else "Remove it, unless a newer release added it."
    return warning(meant.code if meant else Code.UNKNOWN_KEY, layer.origin(key), message, hint)


def _repeated(layer: Layer, told: set[Key]) -> Iterator[Finding]:
    assert layer.document
    for earlier, last in layer.document.outline.repeated():
        if last.key not in told:
            origin = Origin(layer.name, layer.document, last.key, at=layer.document.position(earlier.start))
            message = f"{keys.dotted(last.key)} is a duplicate key, and the later one replaces this one whole"
            severity = Severity.ERROR if layer.document.text[earlier.value] in "[{" else Severity.WARNING
            related = layer.origin(last.key)
            yield Finding(severity, Code.DUPLICATE_KEY, origin, message, "Merge the two.", related=related)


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
                yield warning(Code.LITERAL_VARIABLE, Origin(layer.name, layer.document, key), message, hint)


def hook_script(env: Env, origin: Origin, command: str, known: dict[str, str], base: str) -> Iterator[Finding]:
    """Checks the script of a hook command, where the command plainly names one."""
    words = [re.sub("[\"']", "", word) for word in re.findall(r"""(?:"[^"]*"|'[^']*'|[^\s"';|&])+""", command)]
    is_run_directly = not (len(words) > 1 and words[0] in ("bash", "sh", "zsh", "python", "python3", "node", "ruby"))
    script = words[0 if is_run_directly else 1] if words else ""
    if env.isolated and script.startswith(("/", "~", "$HOME", "${HOME}")):
        return
    for name, value in {**known, "HOME": env.home}.items():
        script = script.replace("${" + name + "}", value).replace("$" + name, value)
    if "/" not in script or re.search(r"[$`*?=(<>\\]", script):
        return
    path = env.absolute(env.expand_home(script), base)
    status = env.files.status(path)
    if not status:
        message = f"this hook's script does not exist: {path}"
        yield warning(Code.HOOK_SCRIPT, origin, message, "Correct the path.")
    elif is_run_directly and not status.mode & 0o111 and os.name != "nt":
        message = f"this hook's script is not executable: {path}"
        yield warning(Code.HOOK_SCRIPT, origin, message, "Run chmod +x on it.")
