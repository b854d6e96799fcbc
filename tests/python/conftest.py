"""Compiles the programs with the installed toolchain and the Clang in HOOKLINE_TEST_CLANG."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

import hookline

CLANG = os.environ.get("HOOKLINE_TEST_CLANG", "clang")


@pytest.fixture(scope="session")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    path = tmp_path_factory.mktemp("programs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(path))
        patch.setenv("MPLBACKEND", "agg")
        yield path


def _compiled(name: str, folder: Path) -> Path:
    source = Path(__file__).with_name(f"{name}.c")
    subprocess.check_call([CLANG, "-O2", hookline.flags(CLANG), source, "-o", folder / name])
    return folder / name


def _recorded(command: list[str | Path], output: Path, frame: str) -> hookline.Capture:
    return hookline.record(command, output=output, enable="*", frame=frame).wait().capture


@pytest.fixture(scope="session")
def capture(folder: Path) -> hookline.Capture:
    return _recorded([_compiled("program", folder)], folder / "run.hlt", "tick")


@pytest.fixture(scope="session")
def trace(capture: hookline.Capture) -> Path:
    plain = capture.path.with_name("plain.db")
    subprocess.check_call([hookline.executable(), "import", capture.path, "--plain", "-o", plain])
    return capture.path


@pytest.fixture(scope="session")
def server(folder: Path) -> Path:
    return _compiled("server", folder)


@pytest.fixture(scope="session")
def fast(server: Path) -> hookline.Capture:
    return _recorded([server, "fast"], server.with_name("fast.hlt"), "serve")


@pytest.fixture(scope="session")
def slow(server: Path) -> hookline.Capture:
    return _recorded([server, "slow"], server.with_name("slow.hlt"), "serve")


@pytest.fixture(scope="session")
def busy(server: Path) -> hookline.Capture:
    return _recorded([server, "busy"], server.with_name("<b>busy&.hlt"), "serve")


@pytest.fixture(scope="session")
def cli_rows() -> Callable[..., Any]:
    def run(*words: str | Path) -> Any:
        command = [hookline.executable(), *words, "--format", "json"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)

    return run
