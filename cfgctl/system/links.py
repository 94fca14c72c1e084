"""A project's links must stay inside it: whoever wrote the repository chose where they lead."""

import os

from cfgctl.model import Scope
from cfgctl.system import git
from cfgctl.system.env import Env
from cfgctl.system.paths import inside

PROJECT_LAYERS = (Scope.PROJECT, Scope.LOCAL)


def target_outside(env: Env, path: str, project: str, top: str | None = None) -> str | None:
    """Where a project's path leads, if that is outside its repository. With no repository, `top` may stand for one."""
    project, target = env.real(project), env.real(path)
    if project == env.real(env.home):
        return None
    top = env.real(top or env.cwd)
    root = git.root(env, project) or (top if inside(project, top) and not inside(env.home, top) else project)
    return None if inside(target, root) and not inside(target, os.path.join(root, ".git")) else target


def is_beside(env: Env, path: str, settings_file: str | None) -> bool:
    """Whether a path lies in the project of a settings file, and so is the same on every machine."""
    project = os.path.dirname(os.path.dirname(settings_file or ""))
    is_inside = bool(project) and inside(path, git.root(env, project) or project) and project != env.home
    return is_inside and not target_outside(env, path, project, project)
