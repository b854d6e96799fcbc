"""The command, plugin, runtime, header, CMake package and viewer that come with the package."""

import os
import subprocess
from functools import cache
from pathlib import Path

from hookline import _core
from hookline._requests import PathLike
from hookline.errors import ToolchainError


@cache
def prefix() -> Path:
    """The folder that holds `bin/hookline`, which suits `CMAKE_PREFIX_PATH`."""
    package = Path(_core.__file__).parent
    # The nearest, since installers differ in how deep below the prefix they put a package.
    for folder in package.parents:
        if (folder / "bin/hookline").is_file() and (folder / "lib/hookline").is_dir():
            return folder
    raise ToolchainError(f"no folder above {package} holds bin/hookline; install Hookline again")


def executable() -> Path:
    """The `hookline` command."""
    return prefix() / "bin/hookline"


def viewer_page() -> Path:
    """The viewer, as one file of HTML."""
    return prefix() / "share/hookline/viewer.html"


def flags(
    compiler: str | None = None, *, filter: PathLike | None = None, all_functions: bool = False
) -> str:
    """The one flag that instruments a program, for compiling and linking alike.

    Args:
        compiler: Such as `'clang++-19'`. If it is given, it is checked to be supported.
        filter: A file that chooses the functions to instrument.
        all_functions: Instruments even the smallest.
    """
    command = [os.fspath(executable()), "flags"]
    if compiler is not None:
        command += ["--compiler", compiler]
    if filter is not None:
        command += ["--filter", os.fspath(filter)]
    if all_functions:
        command.append("--all-functions")
    result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode != 0:
        raise ToolchainError(os.fsdecode(result.stderr).removeprefix("hookline: ").strip())
    return os.fsdecode(result.stdout).removesuffix("\n")
