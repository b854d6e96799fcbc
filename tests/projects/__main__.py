"""The command line of `./dev projects`."""

import argparse
import sys
from dataclasses import replace

from .catalog import PROJECTS, Project
from .modes import MODES, hooks_off
from .workspace import FailureError, Workspace


def say(project: Project, step: str, result: str) -> None:
    print(f"{project.name:<13} clang-{project.clang}  {step:<8} {result}", flush=True)


def compare_with_plain_build(project: Project) -> None:
    workspace = Workspace(project, with_flag=False)
    try:
        workspace.build()
        hooks_off(workspace)
        say(project, "plain", "passes without the flag")
    except FailureError as failure:
        say(project, "plain", f"fails without the flag too: {failure}")


def passes(project: Project) -> bool:
    workspace = Workspace(project, with_flag=True)
    try:
        workspace.build()
    except FailureError as failure:
        say(project, "build", f"FAILED: {failure}")
        return False
    passed = True
    for name, run in MODES.items():
        try:
            say(project, name, f"passed: {run(workspace)}")
        except FailureError as failure:
            say(project, name, f"FAILED: {failure}")
            passed = False
    return passed


def main() -> int:
    by_name = {project.name: project for project in PROJECTS}
    parser = argparse.ArgumentParser(prog="./dev projects")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(by_name)} (all)")
    parser.add_argument("--clang", type=int, metavar="MAJOR", help="in place of each one's own")
    parser.add_argument("--options", default=Project.options, help="for Clang (%(default)s)")
    parser.add_argument("--list", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    names = options.names or list(by_name)
    if unknown := [name for name in names if name not in by_name]:
        parser.error(f"there is no project '{unknown[0]}'; choose from {', '.join(by_name)}")
    if options.list:
        print(*names, sep="\n")
        return 0

    status = 0
    for listed in (by_name[name] for name in names):
        project = replace(listed, clang=options.clang or listed.clang, options=options.options)
        if not passes(project):
            compare_with_plain_build(project)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
