"""What a notebook shows for a capture: `hookline report`, as HTML without any script."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from hookline import _core

if TYPE_CHECKING:
    from hookline.capture import Capture

_PERCENTILES = {"p50": "P50", "p90": "P90", "p99": "P99", "p999": "P99.9", "max": "max"}
_NAME_CHARACTERS = 300
_MOST_CAUSES = 8
_LEFT = ' style="text-align: left"'


def text(value: object) -> str:
    """Safe in a page. The class of its element must keep MathJax from reading `$`."""
    shown = _core.printable(str(value).encode(errors="surrogateescape"))
    return escape(shown if len(shown) <= _NAME_CHARACTERS else shown[:_NAME_CHARACTERS] + "…")


def block(content: str) -> str:
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def html(capture: Capture) -> str:
    report = capture.report(top=5)
    facts, frames = report["capture"].iloc[0], report["frames"].iloc[0]
    parts = [
        f"<p><b>{text(capture.path.name)}</b> <code>{text(facts['command'])}</code><br>",
        f"{_core.format_duration(facts['dur'])}; threads: {facts['threads']:,};",
        f" zones: {facts['zones']:,}; frames: {frames['count']:,}",
        "; an excerpt, whose figures need not hold for the whole run" * facts["is_excerpt"],
        "</p>",
        # First, since they qualify every figure below.
        _table("Losses", report["losses"]),
    ]
    if frames["count"] == 0:
        parts.append(f"<p>No frames: {text(frames['why_none'])}</p>")
    else:
        times = {f"{label}_dur": [frames[f"{name}_dur"]] for name, label in _PERCENTILES.items()}
        parts.append(_table(f"Frames of {frames['selector']}", pd.DataFrame(times)))
        if frames["settling"] or frames["unfinished"]:
            parts.append(
                f"<p>Left out: {frames['settling']:,} while the overhead budget settled,"
                f" and {frames['unfinished']:,} unfinished.</p>"
            )
        parts.append(_histogram(report["histogram"]))
    slowest = report["slowest_frames"].rename(columns={"since_start": "starts_at_dur"})
    sampled = report["functions_by_samples"].rename(columns={"calls": "samples"})
    parts += [
        _table("Problems", report["problems"]),
        _table("Slowest frames", slowest.rename(columns={"dur": "time_dur"})),
        _table("Top functions", report["functions_by_self"].astype({"partial": bool})),
        _table("Top functions by samples", sampled[["name", "samples", "self_dur", "total_dur"]]),
    ]
    return block("".join(parts))


class Causes(pd.DataFrame):
    """The rows of `why`, which a notebook shows as the command does. Any part is a plain frame."""

    def _repr_html_(self) -> str:
        if self.empty:
            return block("<p>That is no slower than usual.</p>")
        shown = self.head(_MOST_CAUSES)
        causes = shown["path"].where(shown["path"] != "", shown["name"])
        rows = {"extra_dur": shown["extra_dur"], "cause": causes, "detail": shown["detail"]}
        title = f"Causes: {len(shown)} of {len(self)}, with the extra time in a mean frame"
        columns = f"<p><small>Columns: {text(', '.join(self.columns))}</small></p>"
        return block(_table(title, pd.DataFrame(rows)) + columns)


def _histogram(bins: pd.DataFrame) -> str:
    largest = bins["frames"].max()
    rows = "".join(
        f"<tr>{_cell('dur', from_dur)}{_cell('frames', count)}"
        # Any count above zero shows, since the rare frames are the ones that matter.
        f'<td><div style="width: {max(300 * count // largest, 2 * (count > 0))}px; height: 10px;'
        ' background: #2569d8"></div></td></tr>'
        for from_dur, count in zip(bins["from_dur"], bins["frames"], strict=True)
    )
    return f"<table><tr><th>from</th><th>frames</th><th></th></tr>{rows}</table>"


def _table(title: str, rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    headings = "".join(
        f"<th{_LEFT * isinstance(first, str)}>{name.removesuffix('_dur').replace('_', ' ')}</th>"
        for name, first in zip(rows.columns, rows.iloc[0], strict=True)
    )
    body = "".join(
        f"<tr>{''.join(map(_cell, rows.columns, row))}</tr>" for row in rows.itertuples(index=False)
    )
    return f"<p><b>{text(title)}</b></p><table><tr>{headings}</tr>{body}</table>"


def _cell(column: str, value: Any) -> str:
    if isinstance(value, str):
        if column in {"name", "cause"}:
            value = _core.brief_path(value.split(" > "))
        return f"<td{_LEFT}>{text(value)}</td>"
    if pd.isna(value):
        return "<td>-</td>"
    if column.endswith("dur"):
        return f'<td style="white-space: nowrap">{_core.format_duration(value)}</td>'
    return f"<td>{value}</td>" if column in {"id", "partial"} else f"<td>{value:,}</td>"
