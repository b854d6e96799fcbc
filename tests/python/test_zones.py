import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from hookline import Capture, NoMatchError


def calls(zones: pd.DataFrame) -> dict[str, int]:
    return {str(name): count for name, count in zones["name"].value_counts().items() if count}


def test_zones_are_the_rows_that_another_client_reads(trace: Path, capture: Capture) -> None:
    with closing(sqlite3.connect(trace.with_name("plain.db"))) as connection:
        expected = pd.read_sql("SELECT * FROM zone ORDER BY id", connection)
    zones = capture.zones()
    assert calls(zones) == {"job": 3, "tick": 50, "work": 103}
    pd.testing.assert_frame_equal(zones, expected.astype(zones.dtypes.to_dict()))


def test_no_column_holds_an_object_per_row(capture: Capture) -> None:
    types = " ".join(map(str, capture.zones().dtypes))
    assert types == "int64 int32 int32 category int64 int64 int64 int32 Int64 bool"


def test_name_is_a_selector(capture: Capture) -> None:
    assert calls(capture.zones("t*")) == {"tick": 50}
    assert calls(capture.zones("re:^(job|tick)$")) == {"job": 3, "tick": 50}
    with pytest.raises(NoMatchError, match="did you mean 'tick'"):
        capture.zones("tock")


def test_thread_is_an_id_or_a_name(capture: Capture) -> None:
    assert calls(capture.zones(thread="worker")) == {"job": 2, "work": 2}
    loader = capture.sql("SELECT id FROM thread WHERE name = 'loader'")["id"][0]
    assert capture.zones(thread=loader)["thread_id"].tolist() == [loader, loader]
    with pytest.raises(NoMatchError, match="no thread matches 'audio'"):
        capture.zones(thread="audio")


def test_frame_takes_the_zones_that_begin_in_it(capture: Capture) -> None:
    zones = capture.zones(frame=7)
    assert zones["name"].tolist() == ["tick", "work", "work"]
    assert zones["id"][0] == capture.frames()["zone_id"][6]
    assert calls(capture.zones(frame=7, start=0, end=zones["ts"][2])) == {"tick": 1, "work": 1}
    with pytest.raises(NoMatchError, match="no frame with id 51"):
        capture.zones(frame=51)


def test_start_is_included_and_end_is_not(capture: Capture) -> None:
    starts = capture.frames()["ts"].tolist()
    assert capture.zones("tick", start=starts[10], end=starts[20])["ts"].tolist() == starts[10:20]


def test_min_dur_is_included(capture: Capture) -> None:
    longest = capture.percentile(100)
    assert set(capture.zones("tick", min_dur=longest)["dur"]) == {longest}
    assert capture.zones(min_dur=f"{longest}ns").equals(capture.zones(min_dur=longest))


def test_an_empty_result_keeps_its_columns(capture: Capture) -> None:
    nothing = capture.zones(end=0)
    assert nothing.empty
    assert nothing.dtypes.equals(capture.zones().dtypes)
