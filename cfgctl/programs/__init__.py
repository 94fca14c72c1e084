"""The programs that cfgctl knows. The first is the one meant when nothing else decides."""

from cfgctl.programs import claude, codex, codexify
from cfgctl.resolve import Program

ALL: list[Program] = [codex.PROGRAM, claude.PROGRAM, codexify.PROGRAM]
