"""What `hookline record` costs with no options, under its budget."""

import json
import math

from bench.builds import Variant
from bench.estimate import estimate
from bench.process import Command, run, run_in_turns
from bench.recorders import Hookline
from bench.subject import Subject
from bench.table import Row

MAX_SLOWDOWN = 0.05
FRAMES = 1500


def _frame_rows(subject: Subject) -> list[Row]:
    """Box2D's steps as the report gives them, against the plain program's timing of them."""
    toolchain, scratch = subject.toolchain, subject.scratch
    timer = toolchain.compile_probe("step_timer.cpp", scratch / "timer.o", "-c")
    plain = subject.build(Variant.PLAIN)
    run(plain.link_command(scratch / "timed", timer, "-Wl,--wrap=_ZN7b2World4StepEfii"))
    record: Command = [toolchain.hookline, "record", "-o", scratch / "frames.hlt"]
    program = subject.build(Variant.HOOKLINE).command(FRAMES)

    errors: dict[int, list[float]] = {50: [], 99: []}
    for _ in range(subject.rounds):
        own_ns = sorted(map(int, run([scratch / "timed", str(FRAMES)]).stderr.split()))
        run([*record, "--frame", "b2World::Step", "--", *program])
        report = run([toolchain.hookline, "report", scratch / "frames.hlt", "--format", "json"])
        for percent, samples in errors.items():
            reported_ns = json.loads(report.stdout)["frames"][f"p{percent}_dur"]
            samples.append(reported_ns / own_ns[math.ceil(percent * FRAMES / 100) - 1] - 1)
    return [
        Row(
            f"Default record, frame P{percent}",
            estimate(samples).percent(),
            {},
            f"within {MAX_SLOWDOWN:.0%}",
            abs(estimate(samples).value) <= MAX_SLOWDOWN,
        )
        for percent, samples in errors.items()
    ]


def measure(subject: Subject) -> list[Row]:
    size = subject.workload.traced_size
    steady_size = subject.workload.steady_size
    plain = subject.build(Variant.PLAIN).command
    recorded = Hookline(subject, by_default=True).fresh_command

    def slowdown_once() -> float:
        """The difference between two lengths leaves out starting, settling and finishing."""
        (plain_s, recorded_s), (brief_plain_s, brief_recorded_s) = (
            run_in_turns([plain(length), recorded(length)]) for length in (steady_size, size)
        )
        return (recorded_s - brief_recorded_s) / (plain_s - brief_plain_s) - 1

    slowdown = estimate(slowdown_once() for _ in range(2 * subject.rounds))
    target = f"≤ {MAX_SLOWDOWN:.0%}"
    row = Row("Default record", slowdown.percent(), {}, target, slowdown.value <= MAX_SLOWDOWN)
    return [row, *(_frame_rows(subject) if subject.workload.name == "box2d" else [])]
