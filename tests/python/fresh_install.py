"""Uses a new installation, without extras and first on PATH, from outside the checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import hookline

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(Program C)
find_package(Hookline REQUIRED)
add_executable(by_cmake program.c)
hookline_instrument(by_cmake)
"""


def run(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def message_of(call: Callable[[], object]) -> str:
    try:
        call()
    except hookline.MissingExtraError as error:
        return str(error)
    return "no error"


def use_installation(clang: str) -> None:
    assert hookline.prefix() == Path(sys.prefix)
    assert shutil.which("hookline") == str(hookline.executable())
    assert run("hookline", "--version") == f"hookline {hookline.__version__}"

    flag = run("hookline", "flags", "--compiler", clang)
    run(clang, "-O2", flag, "program.c", "-o", "by_flag")
    run("hookline", "record", "--enable", "*", "--frame", "tick", "--", "./by_flag")
    calls = run("hookline", "query", "run.hlt", "SELECT count(*) FROM zone", "--format", "csv")
    assert calls.split()[-1] == "156"

    Path("CMakeLists.txt").write_text(PROJECT)
    run("cmake", "-B", "build", f"-DCMAKE_C_COMPILER={clang}")
    assert f"Hookline_DIR:PATH={sys.prefix}/" in Path("build/CMakeCache.txt").read_text()
    run("cmake", "--build", "build")
    with hookline.record(["build/by_cmake"], enable="*", frame="tick") as recording:
        pass
    capture = recording.capture
    assert (len(capture.frames()), len(capture.zones())) == (50, 156)
    assert 'id="hookline-engine"' in capture.view().page

    assert "pip install matplotlib" in message_of(lambda: hookline.plot.tail(capture))
    export = lambda: hookline.to_parquet(capture, "runs", commit="a", host="b")  # noqa: E731
    assert "pip install pyarrow" in message_of(export)


with tempfile.TemporaryDirectory() as scratch:
    shutil.copy(Path(__file__).with_name("program.c"), scratch)
    os.chdir(scratch)
    os.environ["XDG_CACHE_HOME"] = scratch
    use_installation(os.environ.get("HOOKLINE_TEST_CLANG", "clang"))
