import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest

from hookline import Capture, HooklineError


def test_a_query_joins_the_tables(capture: Capture) -> None:
    rows = capture.sql(
        "SELECT thread.name, zone.name, count(*) FROM zone JOIN thread ON thread.id = thread_id"
        " WHERE zone.name = ? GROUP BY 1 ORDER BY 1",
        ["job"],
    )
    assert rows.columns.tolist() == ["name", "name", "count(*)"]
    assert rows.to_numpy().tolist() == [["loader", "job", 1], ["worker", "job", 2]]


@pytest.mark.parametrize(
    ("value", "sql_type"),
    [
        (2**62 + 1, "integer"),
        (np.int64(7), "integer"),
        (0.25, "real"),
        (np.float32(0.5), "real"),
        ("zoné", "text"),
        (b"\x00\xff", "blob"),
    ],
)
def test_a_parameter_comes_back_unchanged(capture: Capture, value: Any, sql_type: str) -> None:
    row = capture.sql("SELECT ?1 AS value, typeof(?1) AS type", [value])
    assert (row["value"][0], row["type"][0]) == (value, sql_type)


def test_null_is_missing(capture: Capture) -> None:
    rows = capture.sql("VALUES (1, 'a'), (?1, ?1)", [None])
    assert rows.isna().to_numpy().tolist() == [[False, False], [True, True]]


def test_text_that_is_not_utf8_is_escaped(capture: Capture) -> None:
    assert capture.sql("SELECT CAST(x'61ff' AS TEXT) AS text")["text"][0] == r"a\xff"


@pytest.mark.parametrize(
    ("query", "params", "error", "message"),
    [
        ("SELECT * FROM zones", [], HooklineError, "no such table: zones"),
        ("DELETE FROM frame", [], HooklineError, "read"),
        ("SELECT ?", [], HooklineError, "takes 1 parameter"),
        ("SELECT ?", [[1]], TypeError, "must be None, a number"),
        ("SELECT ?", [2**64], OverflowError, "too big"),
        ("SELECT ?", "x", TypeError, "list or tuple"),
        ("SELECT :name", {"name": 1}, TypeError, "list or tuple"),
    ],
)
def test_a_bad_query_is_refused(
    capture: Capture, query: str, params: Any, error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        capture.sql(query, params)


def test_threads_share_a_capture(capture: Capture) -> None:
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda index: len(capture.zones(frame=index % 50 + 1)), range(200))
    assert set(counts) == {3}


def test_other_threads_run_during_a_query(capture: Capture) -> None:
    count = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3e6) "
    events = []

    def query() -> None:
        capture.sql(count + "SELECT max(i) FROM n")
        events.append("query ended")

    # Without timed switches, the thread gives way only if the query releases the GIL.
    interval_s = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=query)
        thread.start()
        events.append("caller ran")
        thread.join()
    finally:
        sys.setswitchinterval(interval_s)
    assert events == ["caller ran", "query ended"]
