"""Results, printed as a Markdown table."""

from collections.abc import Sequence
from dataclasses import dataclass

HEADINGS = ("Measure", "Hookline", "Peers", "Target", "Result")


@dataclass(frozen=True)
class Row:
    measure: str
    hookline: str
    peers: dict[str, str]
    target: str
    met: bool | None  # None where there is no target.

    def cells(self) -> tuple[str, ...]:
        peers = "; ".join(f"{name} {figure}" for name, figure in self.peers.items())
        result = "" if self.met is None else "met" if self.met else "MISSED"
        return self.measure, self.hookline, peers, self.target, result


def format_table(rows: Sequence[Row]) -> str:
    return format_markdown([HEADINGS, *(row.cells() for row in rows)])


def format_markdown(lines: list[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def megabytes(size_bytes: float) -> str:
    return f"{size_bytes / 1e6:.1f} MB"
