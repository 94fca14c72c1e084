"""The machine as a program sees it: files, variables, flags and git."""

from cfgctl.system.env import Env
from cfgctl.system.filesystems import MIB
from cfgctl.system.paths import ancestors, descent, inside

__all__ = ["MIB", "Env", "ancestors", "descent", "inside"]
