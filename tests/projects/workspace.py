"""A fresh copy of a project's source, in which it is built and tested."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .catalog import Project

ROOT = Path("build/projects").resolve()
HOOKLINE = str(Path("build/bin/hookline").resolve())


class FailureError(Exception):
    """Says what went wrong, and where to read more."""


def hookline(*arguments: str) -> str:
    done = subprocess.run([HOOKLINE, *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise FailureError(f"hookline {arguments[0]}: {done.stderr.strip()}")
    return done.stdout.strip()


class Workspace:
    def __init__(self, project: Project, *, with_flag: bool) -> None:
        self.project = project
        clang = project.clang
        self.folder = ROOT / f"{project.name}-{clang}{'' if with_flag else '-plain'}"
        flag = hookline("flags", "--compiler", f"clang-{clang}") if with_flag else ""
        options = f"{project.options} {flag}"
        self._environment = os.environ | {
            "CC": f"clang-{clang}",
            "CXX": f"clang++-{clang}",
            "CFLAGS": options,
            "CXXFLAGS": options,
            "LDFLAGS": options,
            "JOBS": os.environ.get("JOBS", str(len(os.sched_getaffinity(0)))),
        }

    def build(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(ROOT / "sources" / self.project.name, self.folder / "source", symlinks=True)
        self.run("build", self.project.build)

    def run(self, step: str, script: str, under: Sequence[str] = ()) -> None:
        with self.running(step, script, under):
            pass

    @contextmanager
    def running(
        self, step: str, script: str, under: Sequence[str] = ()
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Starts `script`, and on leaving waits for it to succeed."""
        log = self.folder / f"{step}.log"
        with (
            log.open("w") as output,
            subprocess.Popen(
                [*under, "sh", "-c", script],
                cwd=self.folder / "source",
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            ) as process,
        ):
            yield process
        if process.returncode != 0:
            raise FailureError(f"exit status {process.returncode}; see {log}")
