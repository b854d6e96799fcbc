"""What `hookline record` costs with no options, under its budget."""

from collections.abc import Callable

from bench.builds import Variant
from bench.estimate import estimate
from bench.process import Command, run
from bench.recorders import Hookline
from bench.subject import Subject
from bench.table import Row

MAX_SLOWDOWN = 0.05


def measure(subject: Subject) -> list[Row]:
    size = subject.workload.traced_size
    plain = subject.build(Variant.PLAIN).command
    recorded = Hookline(subject, by_default=True).fresh_command

    def steady_s(command: Callable[[int], Command]) -> float:
        """The difference between two lengths leaves out starting, settling and finishing."""
        return run(command(3 * size)).wall_s - run(command(size)).wall_s

    slowdown = estimate(steady_s(recorded) / steady_s(plain) - 1 for _ in range(subject.rounds))
    target = f"≤ {MAX_SLOWDOWN:.0%}"
    return [Row("Default record", slowdown.percent(), {}, target, slowdown.value <= MAX_SLOWDOWN)]
