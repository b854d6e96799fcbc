"""Whole commands, start-up included."""

import shlex
from functools import partial

from bench.builds import Toolchain
from bench.interfaces.grid import Cell, timed
from bench.interfaces.shapes import Capture
from bench.process import run

MOST_MS = {"report": 100, "check --max LIMIT": 100, "why": 1000}
VIEWS = ("flat", "top-down", "bottom-up", "percentiles", "frames")
COMMANDS = (
    *MOST_MS,
    "why --frame-id N",
    "diff FILE",
    "check --save-baseline OUT",
    *(f"profile --by {view}" for view in VIEWS),
    "profile --by callers --function F",
    "profile --by histogram --function F",
    "profile --frame-id N",
    "profile --slowest 100",
    "export --to html --last 100 -o OUT",
    "export --to perfetto --slowest 3 -o OUT",
    "export --to csv --slowest 3 -o OUT",
    *(f"export --to {kind} -o OUT" for kind in ("callgrind", "pprof", "folded")),
)
VIEWS_OF_TABLES = {
    "sample": ("flat --samples cpu", "top-down --samples wall", "lines", "hot"),
    "thread_state": ("states", "frame-states", "threads", "waits"),
    "lock": ("locks",),
    "allocation": ("memory", "allocations", "leaks"),
    "heap_site": ("heap", "heap-peak", "heap-leaks", "heap-frames"),
}


def measure(toolchain: Toolchain, capture: Capture) -> list[Cell]:
    meanings = {
        "FILE": str(capture.database),
        "OUT": str(capture.database.with_suffix(".out")),
        "LIMIT": f"{capture.limit_ns}ns",
        "N": str(capture.frame_id),
        "F": capture.busiest,
    }

    def once(command: str) -> float:
        verb, *options = (meanings.get(word, word) for word in shlex.split(command))
        statuses = (1,) if "--max" in options else (0,)
        return run([toolchain.hookline, verb, capture.database, *options], statuses=statuses).wall_s

    optional = [
        f"profile --by {view}"
        for table, views in VIEWS_OF_TABLES.items()
        if table in capture.features
        for view in views
    ]
    return [
        timed(f"`{command}`", partial(once, command), MOST_MS.get(command))
        for command in (*COMMANDS, *optional)
    ]
