"""What one zone costs on its way from the hook to the statistics."""

from dataclasses import dataclass, field

from bench.builds import Variant
from bench.estimate import Estimate, estimate
from bench.process import run
from bench.recorders import Hookline, Recorder, Uftrace, XrayFdr
from bench.subject import Subject
from bench.table import Row, megabytes

MAX_WALL_TO_CLOCK = 1.15
MAX_CPU_TO_UFTRACE = 0.25
MAX_TRACE_BYTES = 0.45
MIN_SPEED_TO_UFTRACE = 11
MAX_ANALYSIS_BYTES = 256e6
MAX_DATABASE_BYTES = 3
PEER_ROUNDS = 3  # Their runs are long, and their figures are far from any threshold.


@dataclass
class Cost:
    """What one recorder added to the plain program, in each round."""

    recorder: Recorder
    rounds: int
    wall_s: list[float] = field(default_factory=list)
    cpu_s: list[float] = field(default_factory=list)
    zones: int = 0

    def _per_zone_ns(self, times_s: list[float]) -> Estimate:
        return estimate(1e9 * time_s / self.zones for time_s in times_s)

    def wall_ns(self) -> Estimate:
        return self._per_zone_ns(self.wall_s)

    def cpu_ns(self) -> Estimate:
        return self._per_zone_ns(self.cpu_s)

    def trace_bytes(self) -> float:
        return self.recorder.trace_bytes() / self.zones


def _record(subject: Subject, costs: list[Cost]) -> Estimate:
    """Fills in `costs`, and returns the nanoseconds of two clock reads in the same rounds."""
    size = subject.workload.traced_size
    plain_command = subject.build(Variant.PLAIN).command(size)
    clock = subject.toolchain.compile_probe("clock_reads.c", subject.scratch / "clock_reads")
    clock_ns = []
    for index in range(subject.rounds):
        clock_ns.append(float(run([clock]).stdout))
        plain = run(plain_command)
        for cost in costs:
            if index < cost.rounds:
                recorded = run(cost.recorder.fresh_command(size))
                cost.wall_s.append(recorded.wall_s - plain.wall_s)
                cost.cpu_s.append(recorded.cpu_s - plain.cpu_s)
    for cost in costs:
        cost.zones = cost.recorder.count_zones()
    return estimate(clock_ns)


def _recording_rows(ours: Cost, xray: Cost, uftrace: Cost, clock_ns: Estimate) -> list[Row]:
    peers = {cost.recorder.name: cost for cost in (xray, uftrace)}
    wall_ratio = ours.wall_ns().value / clock_ns.value
    cpu_ratio = ours.cpu_ns().value / uftrace.cpu_ns().value
    return [
        Row(
            "Wall time per zone",
            f"{ours.wall_ns().in_unit('ns')} ({wall_ratio:.2f} x)",
            {"clock": clock_ns.in_unit("ns")}
            | {name: cost.wall_ns().in_unit("ns", 0) for name, cost in peers.items()},
            f"≤ {MAX_WALL_TO_CLOCK} x clock",
            wall_ratio <= MAX_WALL_TO_CLOCK,
        ),
        Row(
            "CPU per zone",
            f"{ours.cpu_ns().in_unit('ns')} ({cpu_ratio:.2f} x)",
            {name: cost.cpu_ns().in_unit("ns", 0) for name, cost in peers.items()},
            f"≤ {MAX_CPU_TO_UFTRACE} x uftrace",
            cpu_ratio <= MAX_CPU_TO_UFTRACE,
        ),
        Row(
            "Trace bytes per zone",
            f"{ours.trace_bytes():.2f} ({ours.zones / 1e6:.1f} M zones)",
            {
                name: f"{cost.trace_bytes():.0f} ({cost.zones / 1e6:.1f} M)"
                for name, cost in peers.items()
            },
            f"≤ {MAX_TRACE_BYTES}",
            ours.trace_bytes() <= MAX_TRACE_BYTES,
        ),
    ]


def _analysis_rows(hookline: Hookline, zones: int, uftrace: Uftrace, rounds: int) -> list[Row]:
    analyses = [hookline.analyse() for _ in range(rounds)]
    speed = estimate(zones / 1e6 / sum(step.wall_s for step in steps) for steps in analyses)
    memory_bytes = max(step.max_resident_bytes for steps in analyses for step in steps)
    uftrace_speed = uftrace.count_zones() / 1e6 / uftrace.report.wall_s
    ratio = speed.value / uftrace_speed
    database_bytes = hookline.database.stat().st_size / zones
    return [
        Row(
            "Trace to statistics",
            f"{speed.in_unit('M/s', 0)} ({ratio:.1f} x), {megabytes(memory_bytes)}",
            {uftrace.name: f"{uftrace_speed:.1f} M/s"},
            f"≥ {MIN_SPEED_TO_UFTRACE} x uftrace, ≤ {MAX_ANALYSIS_BYTES / 1e6:.0f} MB",
            ratio >= MIN_SPEED_TO_UFTRACE and memory_bytes <= MAX_ANALYSIS_BYTES,
        ),
        Row(
            "Database bytes per zone",
            f"{database_bytes:.2f}",
            {},
            f"≤ {MAX_DATABASE_BYTES}",
            database_bytes <= MAX_DATABASE_BYTES,
        ),
    ]


def measure(subject: Subject) -> list[Row]:
    hookline, uftrace = Hookline(subject), Uftrace(subject)
    ours = Cost(hookline, subject.rounds)
    xray_cost, uftrace_cost = Cost(XrayFdr(subject), PEER_ROUNDS), Cost(uftrace, PEER_ROUNDS)
    clock_ns = _record(subject, [ours, xray_cost, uftrace_cost])
    return [
        *_recording_rows(ours, xray_cost, uftrace_cost, clock_ns),
        *_analysis_rows(hookline, ours.zones, uftrace, subject.rounds),
    ]
