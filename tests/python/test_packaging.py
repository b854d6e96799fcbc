import ast
import inspect
import os
import subprocess
from importlib.resources import files
from pathlib import Path

import hookline
from hookline import _core


def test_every_missing_dependency_is_named_with_one_command(tmp_path: Path) -> None:
    hidden = ["-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON", "-DHOOKLINE_LLVM_CONFIGS=none"]
    result = subprocess.run(
        ["cmake", "-S", Path(__file__).parents[2], "-B", tmp_path, *hidden],
        env=os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode != 0
    (command,) = (line.split() for line in result.stderr.splitlines() if "apt-get" in line)
    assert command[:3] == ["sudo", "apt-get", "install"]
    assert {"llvm-19-dev", "libfmt-dev", "libzstd-dev", "wasi-libc"} <= set(command)
    assert "libsqlite3-dev" not in command


def test_the_stubs_match_the_extension() -> None:
    assert files(hookline).joinpath("py.typed").is_file()
    stubs = ast.parse(files(hookline).joinpath("_core.pyi").read_text()).body
    declared = {
        node.name: len(node.args.posonlyargs) for node in stubs if isinstance(node, ast.FunctionDef)
    }
    functions = inspect.getmembers(_core, inspect.isbuiltin)
    # pybind11 begins each docstring with the signature.
    assert declared == {name: str(each.__doc__).count("arg") for name, each in functions}


def test_everything_public_has_a_docstring() -> None:
    public = [getattr(hookline, name) for name in hookline.__all__]
    for owner in (hookline.Capture, hookline.Recording, hookline.CheckResult, hookline.plot):
        members = inspect.getmembers(owner, inspect.isfunction)
        ours = [
            each for name, each in members if name[0] != "_" and "errors" not in each.__module__
        ]
        public += [each for each in ours if "._requests" not in each.__module__]
    assert [each for each in public if not each.__doc__] == []
