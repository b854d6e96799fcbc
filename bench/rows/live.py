"""Live control and manual zones. Neither depends on a workload, so they are listed under `leaf`."""

import subprocess
import time
from contextlib import suppress

from bench.estimate import estimate
from bench.generated import build_wide
from bench.process import BenchError, Command, run
from bench.subject import Subject
from bench.table import Row

MAX_SWITCH_MS = 10
SELECTORS = ("*", "part7_*", "file:part7.c", "module:wide", "re:^part[0-9]_f.*7$")
MANUAL_ZONES = 20_000_000
MAX_MANUAL_RATIO = 1.15


def _switch_row(subject: Subject) -> Row:
    toolchain, main = subject.toolchain, "int getchar(void); int main(void) { getchar(); }"
    program = build_wide(toolchain, main, subject.scratch / "wide")

    trace = subject.scratch / "wide.hlt"
    record: Command = [toolchain.hookline, "record", "-o", trace, "--disable", "*", "--", program]
    with subprocess.Popen(record, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as recorder:
        ctl: Command = [toolchain.hookline, "ctl", str(recorder.pid)]
        for _ in range(100):
            time.sleep(0.1)
            with suppress(BenchError):
                run([*ctl, "list", "main"])
                break

        def switch_ms(selector: str) -> float:
            time.sleep(0.05)
            wall_s = run([*ctl, "enable", selector]).wall_s
            run([*ctl, "disable", "*"])
            return 1e3 * wall_s

        times_ms = {
            selector: estimate(switch_ms(selector) for _ in range(subject.rounds)).value
            for selector in SELECTORS
        }
    return Row(
        "ctl enable, 100,000 functions",
        "; ".join(f"`{selector}` {ms:.1f} ms" for selector, ms in times_ms.items()),
        {},
        f"≤ {MAX_SWITCH_MS} ms",
        max(times_ms.values()) <= MAX_SWITCH_MS,
    )


def _manual_row(subject: Subject) -> Row:
    toolchain = subject.toolchain
    include = f"-I{toolchain.hookline.parent.parent}/include/hookline"
    program = toolchain.compile_probe("manual_zones.c", subject.scratch / "manual", include)
    clock = toolchain.compile_probe("clock_reads.c", subject.scratch / "clock")
    trace = subject.scratch / "manual.hlt"
    record: Command = [toolchain.hookline, "record", "-o", trace, "--enable", "*", "--", program]
    rounds = range(subject.rounds)
    zone_ns = estimate(
        1e9 * run([*record, str(MANUAL_ZONES)]).wall_s / MANUAL_ZONES for _ in rounds
    )
    clock_ns = estimate(float(run([clock]).stdout) for _ in rounds)
    return Row(
        "Wall time per manual zone",
        f"{zone_ns.in_unit('ns')} ({zone_ns.value / clock_ns.value:.2f} x)",
        {"clock": clock_ns.in_unit("ns")},
        f"≤ {MAX_MANUAL_RATIO} x clock",
        zone_ns.value <= MAX_MANUAL_RATIO * clock_ns.value,
    )


def measure(subject: Subject) -> list[Row]:
    return [_switch_row(subject), _manual_row(subject)] if subject.workload.name == "leaf" else []
