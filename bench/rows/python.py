"""The Python package, beside `pandas.read_sql` on the same zones as plain rows."""

import json
from statistics import median

from bench.captures import BOX2D_STEPS, record_box2d
from bench.process import run
from bench.programs import ROOT
from bench.subject import Subject
from bench.table import Row, megabytes

MIN_ZONES_A_SECOND = 20e6
MIN_TIMES_READ_SQL = 20
PLAIN_STEPS = 60  # About 2 million zones, since `read_sql` takes half a kilobyte for each.


def measure(subject: Subject) -> list[Row]:
    if subject.workload.name != "box2d":
        return []
    small, large = (record_box2d(subject, steps) for steps in (PLAIN_STEPS, BOX2D_STEPS // 3))
    plain = subject.scratch / "plain.db"
    trace = small.database.with_suffix(".hlt")
    run([subject.toolchain.hookline, "import", trace, "--plain", "-o", plain])

    def probe(call: str, database: object) -> tuple[float, float, int, int]:
        """Medians of wall and CPU time, each from a new process; its rows; its peak memory."""
        python, script = ROOT / "build/bench-venv/bin/python", ROOT / "bench/probes/data_frames.py"
        runs = [run([python, script, call, str(database)]) for _ in range(subject.rounds)]
        wall_s, cpu_s, rows = zip(*(json.loads(each.stdout) for each in runs), strict=True)
        return median(wall_s), median(cpu_s), rows[0], runs[0].max_resident_bytes

    wall_s, _, count, _ = probe("read_sql", plain)
    peer_rate = count / wall_s
    rows = []
    for capture, call in ((small, "zones"), (large, "zones"), (large, "zone_batches")):
        wall_s, cpu_s, count, peak_bytes = probe(call, capture.database)
        rate = count / wall_s
        figures = (
            f"{rate / 1e6:.1f} M/s, {rate / peer_rate:.0f} times the peer;"
            f" {1e9 * cpu_s / count:.0f} ns of CPU a zone; {megabytes(peak_bytes)}"
        )
        peers = {"pandas.read_sql": f"{peer_rate / 1e6:.2f} M/s"}
        if call == "zones":
            fill_s = probe("numpy.ones", capture.database)[0]
            peers["numpy.ones of as many bytes"] = f"{count / fill_s / 1e6:.1f} M/s"
        met = rate >= max(MIN_ZONES_A_SECOND, MIN_TIMES_READ_SQL * peer_rate)
        rows.append(Row(f"{capture.label}: .{call}()", figures, peers, "≥ 20 M/s, 20 times", met))
    for call in ("one frame's zones", "frames", "functions", "call_tree", "why", "sql", "view"):
        wall_s, _, count, _ = probe(call, large.database)
        figures = f"{1e3 * wall_s:,.1f} ms for {count:,} {'bytes' if call == 'view' else 'rows'}"
        rows.append(Row(f"{large.label}: {call}", figures, {}, "", None))
    return rows
