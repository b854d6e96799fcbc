"""Fills and prints a grid for each interface."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from bench.builds import OUTPUT, Toolchain
from bench.interfaces import command_line, importing, python, sql, viewer
from bench.interfaces.grid import Cell, format_grid
from bench.interfaces.shapes import Capture, describe, trace_of
from bench.process import step

INTERFACES: dict[str, tuple[str, Callable[[Toolchain, Capture], list[Cell]]]] = {
    "cli": ("Command, ms", command_line.measure),
    "sql": ("SQL, ms", sql.measure),
    "python": ("Python, ms", python.measure),
    "viewer": ("Viewer, ms", viewer.measure),
}


def measure(toolchain: Toolchain, shapes: Iterable[str], interfaces: Iterable[str]) -> str:
    grids: dict[str, dict[str, list[Cell]]] = defaultdict(dict)
    for shape in shapes:
        name = Path(shape).stem
        with tempfile.TemporaryDirectory(dir=OUTPUT) as scratch:
            database = Path(scratch, "run.db")
            with step(f"{name}: import"):
                trace = trace_of(shape, toolchain, Path(scratch))
                grids["Capture"][name] = importing.measure(toolchain, trace, database)
                capture = describe(toolchain, database)
            for interface in interfaces:
                title, measure_one = INTERFACES[interface]
                with step(f"{name}: {interface}"):
                    grids[title][name] = measure_one(toolchain, capture)
    return "\n\n".join(format_grid(title, columns) for title, columns in grids.items())
