"""Records program.c with the `hookline` on PATH and the Clang in HOOKLINE_TEST_CLANG."""

import os
import subprocess
from pathlib import Path

import pytest

import hookline


@pytest.fixture(scope="session")
def trace(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("capture")
    environment = os.environ | {"XDG_CACHE_HOME": str(folder)}

    def run(*command: str | Path) -> str:
        return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()

    clang = os.environ.get("HOOKLINE_TEST_CLANG", "clang")
    flag = run("hookline", "flags", "--compiler", clang)
    run(clang, "-O2", flag, Path(__file__).with_name("program.c"), "-o", "program")
    run(
        "hookline", "record", "-o", "run.hlt", "--enable", "*", "--frame", "tick", "--", "./program"
    )
    run("hookline", "import", "run.hlt", "--plain", "-o", "plain.db")
    return folder / "run.hlt"


@pytest.fixture(scope="session")
def capture(trace: Path) -> hookline.Capture:
    return hookline.open(trace)
