"""A table with a row for each measure and a column for each shape."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from bench.table import format_markdown

MOST_REPEATS = 5
ENOUGH_S = 1.0


@dataclass(frozen=True)
class Cell:
    measure: str
    figure: str
    target: str = ""
    met: bool = True


def at_most(measure: str, value: float, limit: float | None) -> Cell:
    figure = f"{value:.1f}" if isinstance(value, float) and value < 10 else f"{value:,.0f}"
    if limit is None:
        return Cell(measure, figure)
    return Cell(measure, figure, f"≤ {limit:,}", value <= limit)


def timed(measure: str, once: Callable[[], float], most_ms: int | None = None) -> Cell:
    """`once` gives seconds. The cell has the median of as many runs as fit in about a second."""
    times_s = [once()]
    while len(times_s) < MOST_REPEATS and sum(times_s) < ENOUGH_S:
        times_s.append(once())
    return at_most(measure, 1e3 * median(times_s), most_ms)


def format_grid(title: str, columns: dict[str, list[Cell]]) -> str:
    """A figure that misses its target is bold."""
    rows: dict[str, dict[str, str]] = {}
    for shape, cells in sorted(columns.items(), key=lambda column: -len(column[1])):
        for cell in cells:
            row = rows.setdefault(cell.measure, {title: cell.measure, "Target": cell.target})
            row[shape] = cell.figure if cell.met else f"**{cell.figure}**"
    headings = [title, "Target", *columns]
    return format_markdown([headings, *([r.get(h, "") for h in headings] for r in rows.values())])
