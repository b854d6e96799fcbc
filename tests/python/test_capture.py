import os
from pathlib import Path

import numpy as np
import pytest

import hookline
from hookline import AnalysisError, Capture, CaptureError


def test_frames_are_the_calls_of_the_frame_function(capture: Capture) -> None:
    frames = capture.frames()
    assert frames["id"].tolist() == list(range(1, 51))
    assert set(frames["name"]) == {"tick"}
    assert frames["dur"].dtype == np.int64
    assert frames["dur"].tolist() == capture.zones("tick")["dur"].tolist()


@pytest.mark.parametrize("percent", [0, 1, 50, 90, 99, 99.9, 100])
def test_percentiles_are_nearest_rank(capture: Capture, percent: float) -> None:
    expected = np.percentile(capture.frames()["dur"], percent, method="inverted_cdf")
    assert capture.percentile(percent) == expected


@pytest.mark.parametrize("percent", [-1, 101, float("nan")])
def test_a_percentile_out_of_range_is_refused(capture: Capture, percent: float) -> None:
    with pytest.raises(AnalysisError, match="between 0 and 100"):
        capture.percentile(percent)


def test_a_database_opens_like_its_trace(trace: Path, capture: Capture) -> None:
    database = hookline.open(str(trace.with_name("plain.db")))
    assert database.frames().equals(capture.frames())
    assert database.zones().equals(capture.zones())


def test_frames_can_be_chosen_on_opening(trace: Path) -> None:
    assert len(hookline.open(trace, frame="job").frames()) == 3
    assert len(hookline.open(trace, frame_between="tick").frames()) == 49
    with pytest.raises(ValueError, match="only one"):
        hookline.open(trace, frame="tick", frame_between="tick")


def test_a_foreign_file_is_refused(tmp_path: Path) -> None:
    (tmp_path / "notes.hlt").write_text("This is no trace, whatever its name says.")
    with pytest.raises(CaptureError, match=r"notes\.hlt is neither"):
        hookline.open(tmp_path / "notes.hlt")


def test_a_missing_file_is_named_even_if_not_in_utf8(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match=r"caf\\xe9\.hlt"):
        hookline.open(tmp_path / os.fsdecode(b"caf\xe9.hlt"))
