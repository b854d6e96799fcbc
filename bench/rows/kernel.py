"""What samples and the scheduler cost a plain program, and whether samples agree with perf."""

import json
from collections import Counter

from bench.builds import Variant
from bench.estimate import estimate
from bench.process import Command, run
from bench.subject import Subject
from bench.table import Row

MAX_SLOWDOWN = 0.02
MAX_POINTS_APART = 3
FRAMES = 600
RATE = "997"


def _perf(subject: Subject) -> Command:
    """Doing the same job: stacks without frame pointers, and context switches."""
    event = ["-e", "cpu-clock", "-F", RATE, "--call-graph", "dwarf", "--switch-events"]
    return ["perf", "record", "-q", "-N", *event, "-o", subject.scratch / "perf.data", "--"]


def _slowdown_rows(subject: Subject) -> list[Row]:
    """By the program's own timing of its steps, which leaves out each tool's start and end."""
    scratch = subject.scratch
    timer = subject.toolchain.compile_probe("step_timer.cpp", scratch / "timer.o", "-c")
    plain = subject.build(Variant.PLAIN)
    run(plain.link_command(scratch / "timed", timer, "-Wl,--wrap=_ZN7b2World4StepEfii"))
    hookline: Command = [subject.toolchain.hookline, "record", "-o", scratch / "plain.hlt", "--"]

    def steps_ns(before: Command) -> int:
        words = run([*before, scratch / "timed", str(FRAMES)]).stderr.splitlines()
        return sum(int(word) for word in words if word.isdigit())

    ours, theirs = [], []
    for _ in range(4 * subject.rounds):
        ours_ns, alone_ns, theirs_ns = steps_ns(hookline), steps_ns([]), steps_ns(_perf(subject))
        ours.append(ours_ns / alone_ns - 1)
        theirs.append(theirs_ns / alone_ns - 1)
    size, perf_size = ((scratch / name).stat().st_size for name in ("plain.hlt", "perf.data"))
    return [
        Row(
            "Samples and scheduler, slowdown",
            estimate(ours).percent(),
            {"perf": estimate(theirs).percent()},
            f"≤ {MAX_SLOWDOWN:.0%}",
            estimate(ours).value <= MAX_SLOWDOWN,
        ),
        Row("Their file", f"{size // 1000} kB", {"perf": f"{perf_size // 1000} kB"}, "", None),
    ]


def _agreement_rows(subject: Subject) -> list[Row]:
    """Both watch the same run, each on its own timer."""
    hookline, trace = subject.toolchain.hookline, subject.scratch / "plain.hlt"
    program = subject.build(Variant.PLAIN).command(2 * subject.workload.steady_size)
    perf_data = subject.scratch / "perf.data"
    perf: Command = [
        "perf",
        "record",
        "-q",
        "-N",
        "-e",
        "cpu-clock:u",
        "-F",
        "1009",
        "-o",
        perf_data,
    ]
    run([hookline, "record", "-o", trace, "--", *perf, "--", *program])

    sql = """
        WITH RECURSIVE outward(location_id) AS (
          SELECT location_id FROM sample JOIN stack ON stack.id = stack_id
            JOIN thread ON thread.id = thread_id WHERE event = 'user' AND thread.name = 'program'
          UNION ALL SELECT inlined_at_id FROM outward JOIN location ON id = location_id)
        SELECT name, module LIKE '%/program' AS is_own, count(*) AS samples FROM outward
          JOIN location l ON l.id = location_id JOIN stack_function f ON f.id = function_id
        WHERE inlined_at_id IS NULL GROUP BY 1, 2"""
    ours: Counter[str] = Counter()
    for row in json.loads(run([hookline, "query", trace, sql, "--format", "json"]).stdout):
        ours[row["name"] if row["is_own"] else "(libraries)"] += row["samples"]
    # The tools choose differently among a library function's aliases.
    lines = run(["perf", "script", "-i", perf_data, "-F", "ip,sym,dso"]).stdout.splitlines()
    theirs = Counter(x.split()[1] if x.endswith("/program)") else "(libraries)" for x in lines)
    apart = max(abs(ours[x] / ours.total() - theirs[x] / theirs.total()) for x in ours | theirs)
    return [
        Row(
            "Sample shares, furthest from perf's",
            f"{100 * apart:.1f} points, of {ours.total():,} samples",
            {},
            f"≤ {MAX_POINTS_APART} points",
            100 * apart <= MAX_POINTS_APART,
        )
    ]


def measure(subject: Subject) -> list[Row]:
    rows = {"box2d": _slowdown_rows, "lua": _agreement_rows}.get(subject.workload.name)
    return rows(subject) if rows else []
