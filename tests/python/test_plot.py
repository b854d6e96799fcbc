from collections.abc import Iterator

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.patches import StepPatch

from hookline import AnalysisError, Capture, plot


@pytest.fixture(autouse=True)
def close_figures() -> Iterator[None]:
    yield
    pyplot.close("all")


def points(ax: Axes) -> tuple[np.ndarray, np.ndarray]:
    return np.asarray(ax.lines[0].get_xdata()), np.asarray(ax.lines[0].get_ydata())


def test_frame_times_keep_the_spikes_of_a_long_capture(
    slow: Capture, monkeypatch: pytest.MonkeyPatch
) -> None:
    frames = slow.frames().set_index("id")["dur"]
    ax = plot.frame_times(slow, budget="16ms")
    assert dict(zip(*points(ax), strict=True)) == frames.to_dict()
    levels = [np.asarray(line.get_ydata())[0] for line in ax.lines[1:]]
    assert levels == [slow.percentile(50), slow.percentile(99), 16_000_000]

    monkeypatch.setattr(plot, "_MOST_POINTS", 30)
    ids, durs = points(plot.frame_times(slow))
    assert len(ids) <= 30
    assert (frames[ids] == durs).all()
    assert (durs.min(), durs.max()) == (frames.min(), frames.max())


def test_a_histogram_counts_every_frame_or_call(fast: Capture, busy: Capture) -> None:
    def totals(ax: Axes) -> list[float]:
        return [np.sum(p.get_data()[0]) for p in ax.patches if isinstance(p, StepPatch)]

    assert totals(plot.histogram({"fast": fast, "busy": busy})) == [200, 100]
    assert totals(plot.histogram(busy, "parse")) == [299_800]
    with pytest.raises(AnalysisError, match="no finished call"):
        plot.histogram(fast, "*img*")


def test_the_tail_passes_through_the_percentiles(slow: Capture) -> None:
    one_in, durs = points(plot.tail(slow))
    for percent in (60.1, 95.2, 99.2, 99.9):
        step = np.searchsorted(one_in, 100 / (100 - percent)) - 1
        assert durs[step] == slow.percentile(percent)


def test_before_and_after_names_the_change(fast: Capture, slow: Capture) -> None:
    left, right = plot.before_after(fast, slow, percentile=99)
    assert [line.get_label() for line in left.lines] == ["before", "after"]
    assert right.get_yticklabels()[0].get_text() == "load"


def test_a_label_stays_text(fast: Capture) -> None:
    ax = plot.tail({r"_$\bad$": fast})
    ax.figure.canvas.draw()  # As TeX, it would raise.
    legend = ax.get_legend()
    assert legend is not None
    assert "bad" in legend.get_texts()[0].get_text()
