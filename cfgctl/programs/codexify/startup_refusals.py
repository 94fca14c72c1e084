"""Codexify's rules across keys, which stop it at start."""

import os
from collections.abc import Iterator

from cfgctl.model import Code, Key, LayerState, Scope, Severity, keys
from cfgctl.resolve import Finding, Origin, Stack
from cfgctl.system import inside

WORK, CLONES, TUNNEL = ("workDir",), ("projectCloneDir",), ("openaiTunnel",)


def _fatal(stack: Stack, code: Code, key: Key, message: str, other: Key | None = None) -> Finding:
    origin, related = stack.blame(key), stack.blame(other) if other else None
    if related and related.file and not origin.file:
        origin, related = related, origin
    related = related if related and related.layer != Scope.DEFAULT else None
    return Finding(Severity.FATAL, code, origin, message, related=related)


def faults(stack: Stack) -> Iterator[Finding]:
    yield from _folders(stack)
    if stack.offers(TUNNEL):
        if not stack.offers((*TUNNEL, "tunnelId")):
            yield _fatal(stack, Code.MISSING_KEY, TUNNEL, "openaiTunnel turns the tunnel on, and needs tunnelId")
        if stack.offers(("apiKey",)):
            yield _fatal(stack, Code.CONFLICT, ("apiKey",), "apiKey cannot be used together with openaiTunnel", TUNNEL)
    idle, whole = ("artifactIngress", "idleTimeoutMs"), ("artifactIngress", "requestTimeoutMs")
    if stack.typed(idle, int) > stack.typed(whole, int) > 0:
        message = f"{keys.dotted(idle)} ({stack.value(idle)}) is above requestTimeoutMs ({stack.value(whole)})"
        yield _fatal(stack, Code.CONFLICT, idle, message, whole)
    preview = ("audit", "includeCommandPreview")
    if stack.value(preview) is True and not stack.offers(("audit", "logFile")):
        yield _fatal(stack, Code.MISSING_KEY, preview, "audit.includeCommandPreview needs audit.logFile or --audit")


def _folders(stack: Stack) -> Iterator[Finding]:
    env, work, clones = stack.env, stack.typed(WORK, str), stack.typed(CLONES, str)
    if not work:
        own = stack.named(Scope.USER)[0]
        if own.state != LayerState.BROKEN:
            origin = own.origin() if own.state == LayerState.ACTIVE else Origin(Scope.USER, path=own.path)
            severity = Severity.NOTE if env.isolated else Severity.FATAL
            yield Finding(severity, Code.NO_WORK_DIR, origin, "workDir is not set", "Set it, or start with --work-dir.")
    elif not os.path.isabs(work):
        yield _fatal(stack, Code.BAD_VALUE, WORK, "workDir must be an absolute path; ~ and $VAR are not expanded")
    elif not env.isolated and not env.is_folder(work):
        yield _fatal(stack, Code.MISSING_FILE, WORK, f"workDir is not an existing folder: {work}")
    elif not env.isolated and clones and not env.is_folder(clones):
        yield _fatal(stack, Code.MISSING_FILE, CLONES, f"projectCloneDir is not an existing folder: {clones}")
    elif clones and not inside(clones, os.path.normpath(work) if env.isolated else env.real(work)):
        yield _fatal(stack, Code.CONFLICT, CLONES, "projectCloneDir must be workDir or a folder inside it", WORK)
