"""Each tool's way to record every call to a file and to count the zones."""

import json
import shutil
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

from bench.builds import Variant
from bench.process import BenchError, Command, Run, run
from bench.subject import Subject


class Recorder(ABC):
    name: str

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.folder = subject.scratch / "traces" / self.name.split()[0]

    def fresh_command(self, size: int) -> Command:
        """Removes the last trace now, so that the timed command does not pay for that."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        return self._command(size)

    def trace_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.folder.rglob("*"))

    @abstractmethod
    def _command(self, size: int) -> Command: ...

    @abstractmethod
    def count_zones(self) -> int:
        """In the last trace, which has the workload's `traced_size`."""


class Hookline(Recorder):
    name = "Hookline"

    def __init__(self, subject: Subject, *, by_default: bool = False) -> None:
        super().__init__(subject)
        self._hookline = subject.toolchain.hookline
        self._build = subject.build(Variant.HOOKLINE if by_default else Variant.HOOKLINE_ALL)
        self._options = [] if by_default else ["--enable", "*"]
        self._trace = self.folder / "run.hlt"
        self.database = subject.scratch / "run.db"

    def _command(self, size: int) -> Command:
        program = self._build.command(size)
        return [self._hookline, "record", "-o", self._trace, *self._options, "--", *program]

    def analyse(self) -> list[Run]:
        self.database.unlink(missing_ok=True)
        return [
            run([self._hookline, "import", self._trace, "-o", self.database]),
            run([self._hookline, "report", self.database]),
        ]

    def count_zones(self) -> int:
        self.analyse()
        sql = "SELECT sum(calls) AS zones FROM function_stats"
        rows = run([self._hookline, "query", self.database, sql, "--format", "json"]).stdout
        return int(json.loads(rows)[0]["zones"])


class Uftrace(Recorder):
    name = "uftrace"

    def _command(self, size: int) -> Command:
        program = self.subject.build(Variant.UFTRACE).command(size)
        return [
            "uftrace",
            "record",
            "--no-libcall",
            "--no-event",
            "-d",
            self.folder / "d",
            *program,
        ]

    @cached_property
    def report(self) -> Run:
        return run(["uftrace", "report", "--no-pager", "-f", "call", "-d", self.folder / "d"])

    def count_zones(self) -> int:
        first_words = (line.split()[0] for line in self.report.stdout.splitlines() if line.strip())
        return sum(int(word) for word in first_words if word.isdigit())


class XrayFdr(Recorder):
    name = "XRay FDR"
    # FDR is a ring in memory that is written out at the end, so it must hold the whole run.
    CONFIG = "func_duration_threshold_us=0:buffer_size=1048576:buffer_max=2048:grace_period_ms=0"
    BYTES_PER_ZONE = 16

    @cached_property
    def _executable(self) -> Path:
        scratch = self.subject.scratch
        driver = self.subject.toolchain.compile_probe("xray_driver.cpp", scratch / "driver.o", "-c")
        run(self.subject.build(Variant.XRAY_ALL).link_command(scratch / "xray-fdr", driver))
        return scratch / "xray-fdr"

    def _command(self, size: int) -> Command:
        return [
            "env",
            f"XRAY_OPTIONS=xray_logfile_base='{self.folder}/'",
            f"XRAY_FDR_CONFIG={self.CONFIG}",
            *self.subject.workload.command(self._executable, size),
        ]

    def count_zones(self) -> int:
        # `llvm-xray account` would need gigabytes, so a second run counts the same sleds.
        workload = self.subject.workload
        zones = int(run(workload.command(self._executable, workload.traced_size)).stderr)
        if self.trace_bytes() < 0.99 * self.BYTES_PER_ZONE * zones:
            raise BenchError(f"XRay's trace is too small to hold all {zones} zones")
        return zones
