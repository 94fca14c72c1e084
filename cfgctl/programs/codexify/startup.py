"""Codexify's rules across keys, which stop it at start."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cfgctl.core.env import inside
from cfgctl.core.findings import Finding, Origin
from cfgctl.core.stack import Stack
from cfgctl.model import Key

WORK, CLONES, TUNNEL = ("workDir",), ("projectCloneDir",), ("openaiTunnel",)


def _fatal(stack: Stack, code: str, key: Key, message: str, other: Key | None = None) -> Finding:
    origin, related = stack.blame(key), stack.blame(other) if other else None
    if related and related.file and not origin.file:
        origin, related = related, origin
    return Finding("fatal", code, origin, message, related=related if related and related.layer != "default" else None)


def faults(stack: Stack) -> Iterator[Finding]:
    yield from _folders(stack)
    if stack.offers(TUNNEL):
        if not stack.offers((*TUNNEL, "tunnelId")):
            yield _fatal(stack, "missing-key", TUNNEL, "openaiTunnel turns the tunnel on, and needs tunnelId")
        if stack.offers(("apiKey",)):
            yield _fatal(stack, "conflict", ("apiKey",), "apiKey cannot be used together with openaiTunnel", TUNNEL)
    idle, whole = ("artifactIngress", "idleTimeoutMs"), ("artifactIngress", "requestTimeoutMs")
    if stack.typed(idle, int) > stack.typed(whole, int) > 0:
        message = (
            f"artifactIngress.idleTimeoutMs ({stack.value(idle)}) is above requestTimeoutMs ({stack.value(whole)})"
        )
        yield _fatal(stack, "conflict", idle, message, whole)
    preview = ("audit", "includeCommandPreview")
    if stack.value(preview) is True and not stack.offers(("audit", "logFile")):
        yield _fatal(stack, "missing-key", preview, "audit.includeCommandPreview needs audit.logFile or --audit")


def _folders(stack: Stack) -> Iterator[Finding]:
    env, work, clones = stack.env, stack.typed(WORK, str), stack.typed(CLONES, str)
    if not work:
        own = stack.named("user")[0]
        if own.state != "broken":
            origin = own.origin() if own.state == "active" else Origin("user", file=own.path)
            severity = "note" if env.isolated else "fatal"
            missing = Finding(
                severity, "no-work-dir", origin, "workDir is not set", "Set it, or start with --work-dir."
            )
            stack.facts["harmless_to_values"] = [missing]
            yield missing
    elif not os.path.isabs(work):
        yield _fatal(stack, "bad-value", WORK, "workDir must be an absolute path; ~ and $VAR are not expanded")
    elif not env.isolated and not env.is_folder(work):
        yield _fatal(stack, "missing-file", WORK, f"workDir is not an existing folder: {work}")
    elif not env.isolated and clones and not env.is_folder(clones):
        yield _fatal(stack, "missing-file", CLONES, f"projectCloneDir is not an existing folder: {clones}")
    elif clones and not inside(clones, os.path.normpath(work) if env.isolated else env.real(work)):
        yield _fatal(stack, "conflict", CLONES, "projectCloneDir must be workDir or a folder inside it", WORK)
