"""Large captures, recorded and imported."""

import csv
from dataclasses import dataclass
from pathlib import Path

from bench.builds import Variant
from bench.process import Command, Run, run
from bench.subject import Subject

BOX2D_STEPS = 3100  # A little over 100 million zones.


@dataclass(frozen=True)
class Capture:
    label: str
    database: Path
    zones: int
    imported: Run


def query(subject: Subject, database: Path, sql: str) -> str:
    output = run([subject.toolchain.hookline, "query", database, sql, "--format", "csv"]).stdout
    return list(csv.reader(output.splitlines()))[1][0]


def record(subject: Subject, what: str, frame: str, command: Command) -> Capture:
    hookline, trace = subject.toolchain.hookline, subject.scratch / f"{what}.hlt"
    database = trace.with_suffix(".db")
    run([hookline, "record", "-o", trace, "--enable", "*", "--frame", frame, "--", *command])
    imported = min((run([hookline, "import", trace]) for _ in range(2)), key=lambda r: r.wall_s)
    zones = int(query(subject, database, "SELECT zones FROM capture"))
    return Capture(f"{zones / 1e6:,.0f} M zones, {what}", database, zones, imported)


def record_box2d(subject: Subject, steps: int) -> Capture:
    program = subject.build(Variant.HOOKLINE_ALL).executable
    return record(subject, f"{steps} frames", "b2World::Step", [program, str(steps)])


def record_requests(subject: Subject, threads: int, extra_calls: int) -> Capture:
    flag = subject.toolchain.hookline_flag("clang")
    server = subject.toolchain.compile_probe("requests.c", subject.scratch / "requests", flag)
    what = f"1 M requests on {threads:,} threads"
    return record(subject, what, "Serve", [server, str(threads), str(extra_calls)])
