from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest

from hookline import Capture, QueryError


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


def test_columns_take_the_narrowest_type_that_loses_nothing(capture: Capture) -> None:
    rows = capture.sql("VALUES (1, ?, 1, 1, NULL), (2, NULL, 0.5, 'x', NULL)", [2**62 + 1])
    assert " ".join(map(str, rows.dtypes)) == "int64 Int64 float64 object object"
    assert [rows[column][0] for column in rows] == [1, 2**62 + 1, 1.0, 1, None]
    assert rows.iloc[1, 2:].tolist() == [0.5, "x", None]


def test_text_that_is_not_utf8_is_escaped(capture: Capture) -> None:
    assert capture.sql("SELECT CAST(x'61ff' AS TEXT) AS text")["text"][0] == r"a\xff"


@pytest.mark.parametrize(
    ("query", "params", "error", "message"),
    [
        ("SELECT * FROM zones", [], QueryError, "no such table: zones"),
        ("DELETE FROM frame", [], QueryError, "read"),
        ("SELECT ?", [], QueryError, "takes 1 parameter"),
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
