"""The Python package, beside `pandas.read_sql` on the same zones as plain rows."""

import json
from pathlib import Path
from statistics import median

from bench.builds import PROBES, Variant
from bench.captures import BOX2D_STEPS, record
from bench.process import run
from bench.programs import PYTHON
from bench.subject import Subject
from bench.table import Row, megabytes

MIN_ZONES_A_SECOND = 20e6
MIN_TIMES_READ_SQL = 20
PLAIN_STEPS = 60  # About 2 million zones, since `read_sql` takes half a kilobyte for each.


def _database(subject: Subject, steps: int, *options: str) -> Path:
    command = subject.build(Variant.HOOKLINE_ALL).command(steps)
    trace = record(subject.toolchain, subject.scratch / "python.hlt", ["--", *command])
    database = subject.scratch / f"{steps}{''.join(options)}.db"
    run([subject.toolchain.hookline, "import", trace, "-o", database, *options])
    return database


def measure(subject: Subject) -> list[Row]:
    if subject.workload.name != "box2d":
        return []
    small, large = (_database(subject, steps) for steps in (PLAIN_STEPS, BOX2D_STEPS // 3))
    plain = _database(subject, PLAIN_STEPS, "--plain")

    def probe(call: str, database: Path) -> tuple[float, float, int, int]:
        """Medians of wall and CPU time, each from a new process; its rows; its peak memory."""
        command = [PYTHON, PROBES / "data_frames.py", database]
        runs = [run([*command, call]) for _ in range(subject.rounds)]
        wall_s, cpu_s, rows = zip(*(json.loads(each.stdout) for each in runs), strict=True)
        return median(wall_s), median(cpu_s), rows[0], runs[0].max_resident_bytes

    wall_s, _, count, _ = probe("read_sql", plain)
    peer_rate = count / wall_s
    rows = []
    for database, call in ((small, "zones"), (large, "zones"), (large, "zone_batches")):
        wall_s, cpu_s, count, peak_bytes = probe(call, database)
        rate = count / wall_s
        figures = (
            f"{rate / 1e6:.1f} M/s, {rate / peer_rate:.0f} times the peer;"
            f" {1e9 * cpu_s / count:.0f} ns of CPU a zone; {megabytes(peak_bytes)}"
        )
        peers = {"pandas.read_sql": f"{peer_rate / 1e6:.2f} M/s"}
        if call == "zones":
            fill_s = probe("numpy.ones", database)[0]
            peers["numpy.ones of as many bytes"] = f"{count / fill_s / 1e6:.1f} M/s"
        met = rate >= max(MIN_ZONES_A_SECOND, MIN_TIMES_READ_SQL * peer_rate)
        measured = f"{count / 1e6:.0f} M zones: .{call}()"
        rows.append(Row(measured, figures, peers, "≥ 20 M/s, 20 times", met))
    return rows
