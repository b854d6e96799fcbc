"""Measures Hookline beside XRay and uftrace, and judges each target."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench.builds import OUTPUT, Toolchain
from bench.interfaces import run as interfaces
from bench.interfaces.shapes import SHAPES
from bench.process import BenchError, step
from bench.programs import ROOT, WORKLOADS, Workload
from bench.rows import (
    build_cost,
    default_record,
    gate,
    gpu,
    heap,
    hooks_off,
    kernel,
    live,
    memory,
    per_zone,
    python,
)
from bench.subject import Subject
from bench.table import Row, format_table

ROW_GROUPS: dict[str, Callable[[Subject], list[Row]]] = {
    "hooks-off": hooks_off.measure,
    "default-record": default_record.measure,
    "per-zone": per_zone.measure,
    "memory": memory.measure,
    "heap": heap.measure,
    "build-cost": build_cost.measure,
    "kernel": kernel.measure,
    "live": live.measure,
    "gate": gate.measure,
    "python": python.measure,
    "gpu": gpu.measure,
}


def sample_count(text: str) -> int:
    if int(text) < 3:
        raise argparse.ArgumentTypeError("an uncertainty needs 3 or more")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS, help="default: all")
    add("--rows", nargs="+", choices=ROW_GROUPS, help="only these, beside the peers")
    add("--interfaces", nargs="+", choices=interfaces.INTERFACES, help="only these, on each shape")
    add("--shapes", nargs="+", default=SHAPES, help=f"{', '.join(SHAPES)}, or traces of your own")
    add("--layouts", type=sample_count, default=64, help="for hooks-off (default: %(default)s)")
    add("--rounds", type=sample_count, default=5, help="of recording (default: %(default)s)")
    add("--clang", type=int, default=19, metavar="MAJOR", help="the compiler's version")
    add("--hookline", type=Path, default=ROOT / "build/bin/hookline", help="the executable")
    options = parser.parse_args()
    if not options.rows and not options.interfaces:
        options.rows, options.interfaces = ROW_GROUPS, interfaces.INTERFACES
    return options


def measure(toolchain: Toolchain, workload: Workload, options: argparse.Namespace) -> list[Row]:
    if not all(source.exists() for source in workload.sources) or not workload.sources:
        raise BenchError(f"the source of {workload.name} is missing; ./dev bench fetches it")
    rows = []
    with tempfile.TemporaryDirectory(dir=OUTPUT) as scratch:
        subject = Subject(toolchain, workload, Path(scratch), options.layouts, options.rounds)
        for group in options.rows:
            with step(f"{workload.name}: {group}"):
                rows += ROW_GROUPS[group](subject)
    return rows


def main() -> int:
    options = parse_options()
    OUTPUT.mkdir(parents=True, exist_ok=True)
    toolchain = Toolchain(options.clang, options.hookline.resolve())
    try:
        for name in options.workloads if options.rows else ():
            table = format_table(measure(toolchain, WORKLOADS[name], options))
            print(f"\n### {name}, Clang {options.clang}\n\n{table}\n", flush=True)
        if options.interfaces:
            grids = interfaces.measure(toolchain, options.shapes, options.interfaces)
            print(f"\n### Each interface\n\n{grids}\n")
    except BenchError as error:
        print(f"\nbench: {error}", file=sys.stderr)
        return 2
    print("± is a 95% confidence interval; clock is two bare reads of the cycle counter.")
    print("A bold figure misses its target.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
