"""The captures. Their traces are kept, since recording them takes minutes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.builds import OUTPUT, Build, Toolchain, Variant
from bench.captures import BOX2D_STEPS, query, record
from bench.generated import FILES, build_wide
from bench.process import Command
from bench.programs import WORKLOADS

WIDE_MAIN = f"""
#include <hookline.h>
HOOKLINE_ALWAYS void Tick(int frame) {{
  for (int i = 0; i < (frame % 100 == 50 ? 3 : 1); ++i) {{
    for (void (*const* each)(void) = kParts[frame % {FILES}]; *each; ++each) (*each)();
  }}
}}
int main(void) {{ for (int frame = 0; frame < 5000; ++frame) Tick(frame); }}
"""

# Builds a program in the folder, and gives the end of the command that records it.
Recipe = Callable[[Toolchain, Path], Command]


def _probe(source: str, frame: str, *arguments: str, options: tuple[str, ...] = ()) -> Recipe:
    def recipe(toolchain: Toolchain, scratch: Path) -> Command:
        flag = toolchain.hookline_flag("clang")
        program = toolchain.compile_probe(source, scratch / Path(source).stem, "-g", flag)
        return [*options, "--frame", frame, "--", program, *arguments]

    return recipe


def _box2d(steps: int) -> Recipe:
    def recipe(toolchain: Toolchain, _: Path) -> Command:
        build = Build(toolchain, WORKLOADS["box2d"], Variant.HOOKLINE_ALL)
        return ["--frame", "b2World::Step", "--", *build.command(steps)]

    return recipe


def _wide(toolchain: Toolchain, scratch: Path) -> Command:
    return ["--frame", "Tick", "--", build_wide(toolchain, WIDE_MAIN, scratch / "wide")]


SHAPES: dict[str, Recipe] = {
    "small": _probe("shapes.c", "Tick", "small"),
    "usual": _box2d(BOX2D_STEPS),
    "tenfold": _box2d(11 * BOX2D_STEPS),
    "deep": _probe("shapes.c", "Tick", "deep"),
    "wide": _wide,
    "threads": _probe("shapes.c", "Tick", "threads"),
    "frames": _probe("requests.c", "Serve", "1000", "96"),
    "events": _probe("shapes.c", "Tick", "events", options=("--heap", "--sample-rate", "10000")),
}


def trace_of(shape: str, toolchain: Toolchain, scratch: Path) -> Path:
    """`shape` is one of `SHAPES`, or the path of any trace."""
    if shape not in SHAPES:
        return Path(shape)
    trace = OUTPUT / "shapes" / f"{shape}.hlt"
    if not trace.exists():
        trace.parent.mkdir(exist_ok=True)
        record(toolchain, scratch / trace.name, SHAPES[shape](toolchain, scratch)).rename(trace)
    return trace


@dataclass(frozen=True)
class Capture:
    """A database, and what the questions about it need."""

    database: Path
    busiest: str  # The function with the most calls.
    frame_id: int
    limit_ns: int  # A limit on frame time that `check` finds broken.
    features: frozenset[str]  # Those of the optional tables that have rows.


def describe(toolchain: Toolchain, database: Path) -> Capture:
    def value(sql: str) -> str:
        return query(toolchain, database, sql)

    # Well below the slowest frame, or stalls and overhead could leave `check` unable to judge.
    p90 = (
        "(SELECT dur FROM frame ORDER BY dur DESC LIMIT 1 OFFSET (SELECT max(id) / 10 FROM frame))"
    )
    tables = ("sample", "thread_state", "lock", "allocation", "heap_site")
    return Capture(
        database,
        busiest=value("SELECT name FROM function_stats ORDER BY calls DESC"),
        frame_id=int(value("SELECT max(id) * 2 / 5 FROM frame")),
        limit_ns=int(value(f"SELECT min({p90}, max(dur - overhead_dur) * 9 / 10) FROM frame")),
        features=frozenset(t for t in tables if value(f"SELECT EXISTS (SELECT * FROM {t})") == "1"),
    )
