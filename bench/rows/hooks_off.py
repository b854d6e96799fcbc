"""What an instrumented program costs while nobody records it."""

import platform
import random
from collections import defaultdict

from bench.builds import Variant
from bench.estimate import Estimate, estimate
from bench.process import pinned_to_one_core, run
from bench.subject import Subject
from bench.table import Row

MAX_SLOWDOWN = 0.015
MAX_START_UP_MS = 1
PASSES = 2  # Layout is most of the noise, so more layouts help more than more passes.
FLOORS = {"a bare test and branch": Variant.BARE_GUARD} if platform.machine() == "x86_64" else {}
VARIANTS = (
    Variant.PLAIN,
    Variant.HOOKLINE_ALL,
    Variant.XRAY_ALL,
    Variant.HOOKLINE,
    Variant.XRAY,
    *FLOORS.values(),
)


def _best_cpu_times_s(subject: Subject, size: int) -> dict[Variant, list[float]]:
    """Per layout. Interference only adds time, so the best of runs spread over time is kept."""
    layouts = {variant: subject.build(variant).layouts(subject.layouts) for variant in VARIANTS}
    times_s = defaultdict(list)
    with pinned_to_one_core():
        for _ in range(PASSES):
            for index in range(subject.layouts):
                for variant in random.sample(VARIANTS, len(VARIANTS)):
                    program = layouts[variant][index]
                    times_s[program].append(run(subject.workload.command(program, size)).cpu_s)
    return {variant: [min(times_s[file]) for file in layouts[variant]] for variant in VARIANTS}


def measure(subject: Subject) -> list[Row]:
    start_s = _best_cpu_times_s(subject, 0)
    total_s = _best_cpu_times_s(subject, subject.workload.brief_size)

    def start_up_ms(variant: Variant) -> Estimate:
        pairs = zip(start_s[variant], start_s[Variant.PLAIN], strict=True)
        return estimate(1e3 * (time_s - plain_s) for time_s, plain_s in pairs)

    def work_s(variant: Variant) -> list[float]:
        typical_start_s = estimate(start_s[variant]).value
        return [time_s - typical_start_s for time_s in total_s[variant]]

    def slowdown(variant: Variant) -> Estimate:
        pairs = zip(work_s(variant), work_s(Variant.PLAIN), strict=True)
        return estimate(time_s / plain_s - 1 for time_s, plain_s in pairs)

    every, xray = slowdown(Variant.HOOKLINE_ALL), slowdown(Variant.XRAY_ALL)
    default, start_up = slowdown(Variant.HOOKLINE), start_up_ms(Variant.HOOKLINE)
    return [
        Row(
            "Hooks off, all functions",
            every.percent(),
            {"XRay": xray.percent()} | {name: slowdown(v).percent() for name, v in FLOORS.items()},
            f"≤ {MAX_SLOWDOWN:.1%}, ≤ XRay / 3",
            every.value <= min(MAX_SLOWDOWN, xray.value / 3),
        ),
        Row(
            "Hooks off, default selection",
            default.percent(),
            {"XRay": slowdown(Variant.XRAY).percent()},
            f"≤ {MAX_SLOWDOWN:.1%}",
            default.value <= MAX_SLOWDOWN,
        ),
        Row(
            "Start-up added, hooks off",
            start_up.in_unit("ms", 2),
            {"XRay": start_up_ms(Variant.XRAY).in_unit("ms", 2)},
            f"≤ {MAX_START_UP_MS} ms",
            start_up.value <= MAX_START_UP_MS,
        ),
    ]
