"""The half of `Capture` that reads tables."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import SupportsFloat, SupportsIndex, TypedDict, Unpack

import numpy as np
import pandas as pd

from hookline import _core
from hookline._columns import ZoneNames, data_frame, zone_frame
from hookline._progress import call
from hookline._requests import Duration, Threads, ZoneRequest, to_count, to_ns, to_threads
from hookline.errors import CaptureError, NoMatchError, QueryError

Parameter = SupportsIndex | SupportsFloat | str | bytes | None
_BATCH_ROWS = 1_000_000


class ZoneConditions(TypedDict, total=False):
    """The keywords that choose zones. A zone must meet all that are given.

    Attributes:
        thread: Of the thread with this `thread.id`, or those with this name or glob; or several.
        frame: Zones, of any thread, that begin during the frame with this id.
        start: Zones whose `ts` is this or later.
        end: Zones whose `ts` is before this.
        min_dur: Zones at least this long: nanoseconds, or text such as `'2ms'`.
    """

    thread: Threads | None
    frame: SupportsIndex | None
    start: SupportsIndex | None
    end: SupportsIndex | None
    min_dur: Duration | None


class Tables:
    def __init__(self, database: _core.Database, path: Path) -> None:
        self._database = database
        self.path = path

    def frames(self) -> pd.DataFrame:
        """The `frame` table, in order of time. Percentiles leave out those that are `settling`."""
        return self.sql("SELECT * FROM frame ORDER BY id").astype({"settling": bool})

    def sql(self, query: str, params: Sequence[Parameter] = ()) -> pd.DataFrame:
        """Runs an SQLite query, with `params` in place of its question marks."""
        return _read(self._cursor(query, params), sys.maxsize)

    def sql_batches(
        self, query: str, params: Sequence[Parameter] = (), *, rows: int = _BATCH_ROWS
    ) -> Iterator[pd.DataFrame]:
        """As `sql`, in bounded memory: `rows` at a time, and fewer in the last batch."""
        cursor, rows = self._cursor(query, params), to_count(rows, "rows")

        def batches() -> Iterator[pd.DataFrame]:
            count = rows
            while count == rows and (count := len(batch := _read(cursor, rows))):
                yield batch

        return batches()

    def zones(self, name: str | None = None, **where: Unpack[ZoneConditions]) -> pd.DataFrame:
        """The rows of the `zone` table that meet every condition, in order of id.

        Args:
            name: A selector, such as `'physics'`, `'b2World::*'` or `'file:*/render.cpp'`.
            **where: `thread`, `frame`, `start`, `end` and `min_dur`; see `ZoneConditions`.
        """
        return self._read_zones(self._zone_request(name, **where), sys.maxsize)

    def zone_batches(
        self, name: str | None = None, *, rows: int = _BATCH_ROWS, **where: Unpack[ZoneConditions]
    ) -> Iterator[pd.DataFrame]:
        """As `zones`, in bounded memory: `rows` at a time, and fewer in the last batch."""
        request, rows = self._zone_request(name, **where), to_count(rows, "rows")

        def batches(rest: ZoneRequest) -> Iterator[pd.DataFrame]:
            count = rows
            while count == rows and (count := len(batch := self._read_zones(rest, rows))):
                rest = replace(rest, id=(int(batch["id"].iloc[-1]) + 1, None))
                yield batch

        return batches(request)

    @cached_property
    def _facts(self) -> dict[str, int]:
        row = self.sql("SELECT ts, dur, zones FROM capture").iloc[0]
        return {str(column): int(value) for column, value in row.items()}

    @cached_property
    def _zone_names(self) -> ZoneNames:
        # The ids index an array, whatever a damaged file says.
        return ZoneNames(self.sql("SELECT id, name FROM function WHERE id BETWEEN 0 AND 1 << 28"))

    def _cursor(self, query: str, params: Sequence[Parameter]) -> _core.Cursor:
        if not isinstance(params, Sequence | np.ndarray) or isinstance(params, str | bytes):
            raise TypeError("params must be a list or tuple, with a value for each question mark")
        return _core.Cursor(self._database, query, list(params))

    def _span_of_frame(self, frame: SupportsIndex) -> tuple[int, int]:
        rows = self.sql("SELECT ts, ts + dur FROM frame WHERE id = ?", [operator.index(frame)])
        if rows.empty:
            raise NoMatchError(f"{self.path} has no frame with id {frame}")
        start, end = rows.to_numpy()[0]
        return int(start), int(end)

    def _function_ids(self, selector: str) -> list[int]:
        return call("matching", NoMatchError, _core.function_ids, self._database, selector)

    def _thread_ids(self, thread: Threads | None) -> list[int]:
        texts = to_threads(thread)
        if not texts:
            return []
        return call("matching", NoMatchError, _core.thread_ids, self._database, texts)

    def _zone_request(
        self,
        name: str | None,
        *,
        thread: Threads | None = None,
        frame: SupportsIndex | None = None,
        start: SupportsIndex | None = None,
        end: SupportsIndex | None = None,
        min_dur: Duration | None = None,
    ) -> ZoneRequest:
        frame_start, frame_end = (None, None) if frame is None else self._span_of_frame(frame)
        starts = [operator.index(ts) for ts in (start, frame_start) if ts is not None]
        lasts = [operator.index(ts) - 1 for ts in (end, frame_end) if ts is not None]
        return ZoneRequest(
            id=(None, None),
            ts=(max(starts, default=None), min(lasts, default=None)),
            dur=(None if min_dur is None else to_ns(min_dur, "min_dur"), None),
            function_ids=None if name is None else self._function_ids(name),
            thread_ids=self._thread_ids(thread),
            all_zones=self._facts["zones"],
        )

    def _read_zones(self, request: ZoneRequest, rows: int) -> pd.DataFrame:
        names = self._zone_names
        arrays = call(
            "reading zones",
            CaptureError,
            _core.read_zones,
            self._database,
            request,
            names.codes,
            rows,
        )
        return zone_frame(arrays, names)


def _read(cursor: _core.Cursor, rows: int) -> pd.DataFrame:
    return data_frame(call("querying", QueryError, _core.read_rows, cursor, rows))
