"""Plots of frame times, with Matplotlib: the extra `plot`. Each returns the axes that it drew on.

Frames during which the overhead budget was settling are left out, as they are from percentiles.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hookline import _core
from hookline._requests import Duration, to_ns
from hookline.capture import Capture
from hookline.compare import diff
from hookline.errors import AnalysisError, require_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

Captures = Capture | Mapping[str, Capture]
"""One capture, or several by their labels."""

_MOST_POINTS = 4000
_LABEL_CHARACTERS = 32


def frame_times(
    capture: Capture, *, budget: Duration | None = None, ax: Axes | None = None
) -> Axes:
    """Each frame's time by its id, with lines at P50, P99 and a `budget` such as `'16.6ms'`."""
    levels = {"P50": capture.percentile(50), "P99": capture.percentile(99)}
    if budget is not None:
        levels["budget"] = to_ns(budget, "budget")
    frames = capture.sql("SELECT id, dur FROM frame WHERE NOT settling ORDER BY id")
    ids, durs = frames["id"].to_numpy(), frames["dur"].to_numpy()
    shown = _extremes(durs)
    ax = _axes(ax)
    ax.plot(ids[shown], durs[shown], linewidth=0.8)
    for colour, (name, dur) in enumerate(levels.items(), 1):
        label = f"{name} {_core.format_duration(dur)}"
        ax.axhline(dur, color=f"C{colour}", linestyle="--", linewidth=1, label=label)
    ax.set(xlabel="frame", ylabel="frame time", ylim=(0, None))
    _show_times(ax.yaxis)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def histogram(
    captures: Captures, function: str | None = None, *, bins: int = 60, ax: Axes | None = None
) -> Axes:
    """Of frame times, or of the calls that the selector `function` matches.

    Both scales are logarithmic, so that one slow frame shows beside a million usual ones.
    """
    series = {label: np.maximum(durs, 1) for label, durs in _series(captures, function).items()}
    least = min(durs.min() for durs in series.values())
    most = max(durs.max() for durs in series.values())
    edges = np.geomspace(least * 0.99, most * 1.01, bins + 1)
    ax = _axes(ax)
    for label, durs in series.items():
        ax.stairs(np.histogram(durs, edges)[0], edges, fill=True, alpha=0.6, label=label)
    noun = "frame" if function is None else "call"
    ax.set(xscale="log", yscale="log", xlabel=f"{noun} time", ylabel=f"{noun}s", ylim=(0.5, None))
    _show_times(ax.xaxis)
    ax.legend()
    return ax


def tail(captures: Captures, function: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The latency tail: each percentile's time, with as much room for P99 to P99.9 as P0 to P90."""
    series = _series(captures, function)
    ax = _axes(ax)
    for label, durs in series.items():
        # So many are at least this slow. The slowest few hundred are all drawn.
        slower = np.unique(np.geomspace(1, len(durs), _MOST_POINTS).round().astype(int))[::-1]
        ax.plot(len(durs) / slower, np.sort(durs)[-slower], drawstyle="steps-post", label=label)
    ylabel = "frame time" if function is None else "call time"
    ax.set(xscale="log", xlabel="percentile", ylabel=ylabel, ylim=(0, None))
    ax.xaxis.set_major_formatter(lambda one_in, _: f"P{100 - 100 / one_in:.10g}")
    ax.xaxis.set_minor_formatter("")
    _show_times(ax.yaxis)
    ax.legend()
    return ax


def before_after(
    before: Capture,
    after: Capture,
    *,
    percentile: float | None = None,
    top: int = 8,
    axes: tuple[Axes, Axes] | None = None,
) -> tuple[Axes, Axes]:
    """Both tails, beside the self times of the `top` functions that changed most.

    With `percentile`, functions are compared only in the frames from there up.
    """
    changes = diff(before, after, percentile=percentile)
    changes = changes[changes["kind"] == "function"].head(top)
    if axes is None:
        require_extra("matplotlib", "plot")
        from matplotlib import pyplot

        axes = tuple(pyplot.subplots(1, 2, figsize=(11, 3.5), layout="constrained")[1])
    left, right = axes
    tail({"before": before, "after": after}, ax=left)
    places = np.arange(len(changes))
    for offset, side in ((-0.2, "before"), (0.2, "after")):
        right.barh(places + offset, changes[f"{side}_dur"], height=0.4, label=side)
    right.set_yticks(places, [_label(_core.brief_path([name])) for name in changes["name"]])
    right.invert_yaxis()
    right.set_xlabel("self time in a frame" + (f", from P{percentile:g} up" if percentile else ""))
    right.locator_params(axis="x", nbins=5)
    _show_times(right.xaxis)
    right.legend()
    return left, right


def _series(captures: Captures, function: str | None) -> dict[str, NDArray[np.int64]]:
    if not isinstance(captures, Capture | Mapping):
        raise TypeError("give a capture, or several by label, as {'before': a, 'after': b}")
    labelled = {captures.path.name: captures} if isinstance(captures, Capture) else captures
    if not labelled:
        raise ValueError("there is no capture to plot")
    return {_label(label): _durations(capture, function) for label, capture in labelled.items()}


def _durations(capture: Capture, function: str | None) -> NDArray[np.int64]:
    if function is None:
        capture.percentile(100)  # Without frames, this says why.
        return capture.sql("SELECT dur FROM frame WHERE NOT settling")["dur"].to_numpy()
    parts = [zones["dur"][~zones["unfinished"]] for zones in capture.zone_batches(function)]
    if not any(map(len, parts)):
        raise AnalysisError(f"{capture.path} has no finished call of '{function}'")
    return np.concatenate(parts)


def _extremes(values: NDArray[np.int64]) -> NDArray[np.intp]:
    """The places of the least and the greatest in each short stretch, so that no spike is lost."""
    width = -(-2 * len(values) // _MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
    starts = np.arange(len(stretches)) * width
    return np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))


def _label(name: str) -> str:
    shown = _core.printable(name.encode(errors="surrogateescape"))
    if len(shown) > _LABEL_CHARACTERS:
        shown = f"{shown[: _LABEL_CHARACTERS // 2]}…{shown[-_LABEL_CHARACTERS // 2 :]}"
    # Matplotlib reads text between dollars as TeX, and hides a label that starts with `_`.
    return " " * shown.startswith("_") + shown.replace("$", r"\$")


def _axes(given: Axes | None) -> Axes:
    if given is not None:
        return given
    require_extra("matplotlib", "plot")
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(8, 3.2), layout="constrained")[1]


def _show_times(axis: Axis) -> None:
    from matplotlib.ticker import EngFormatter, LogLocator

    if axis.get_scale() == "log":
        least, most = axis.get_view_interval()
        steps = (1,) if most > 1000 * least else (1, 2, 5)
        axis.set_major_locator(LogLocator(subs=steps))
        axis.set_minor_formatter("")
    in_seconds = EngFormatter(unit="s")
    axis.set_major_formatter(lambda dur, _: in_seconds.format_data(dur / 1e9))
