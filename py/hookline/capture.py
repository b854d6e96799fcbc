"""One capture and the questions that it answers."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookline import _core

Parameter = SupportsIndex | SupportsFloat | str | bytes | None


def open(
    path: str | os.PathLike[str], *, frame: str | None = None, frame_between: str | None = None
) -> Capture:
    """Opens a database (.db), or a trace (.hlt), which is imported unless that was done before.

    For a trace, `frame` or `frame_between` chooses other frames than were chosen when recording.
    """
    if frame is not None and frame_between is not None:
        raise ValueError("give only one of frame and frame_between")
    if frame is not None:
        mode, selector = _core.FrameMode.CALL, frame
    elif frame_between is not None:
        mode, selector = _core.FrameMode.BETWEEN_CALLS, frame_between
    else:
        mode, selector = _core.FrameMode.AS_RECORDED, ""
    return Capture(_core.Database(path, mode, selector), os.fspath(path))


class Capture:
    """A read-only capture, from `hookline.open`. Threads may share one."""

    def __init__(self, database: _core.Database, path: str) -> None:
        self._database = database
        self.path = path

    def __repr__(self) -> str:
        return f"<hookline.Capture {self.path!r}>"

    def frames(self) -> pd.DataFrame:
        """The `frame` table, in order of time."""
        return _data_frame(self._database.frames())

    def percentile(self, percent: float) -> int:
        """The exact nearest-rank frame time, for `percent` from 0 to 100."""
        return self._database.percentile(percent)

    def sql(self, query: str, params: Sequence[Parameter] = ()) -> pd.DataFrame:
        """Runs an SQLite query, with `params` in place of its question marks."""
        if not isinstance(params, Sequence | np.ndarray) or isinstance(params, str | bytes):
            raise TypeError("params must be a list or tuple, with a value for each question mark")
        return _data_frame(self._database.query(query, list(params)))

    def zones(
        self,
        name: str | None = None,
        *,
        thread: int | str | None = None,
        frame: int | None = None,
        start: int | None = None,
        end: int | None = None,
        min_dur: int | None = None,
    ) -> pd.DataFrame:
        """The rows of the `zone` table that meet every condition, in order of id.

        Args:
            name: A selector, such as `'physics'`, `'b2World::*'` or `'file:*/render.cpp'`.
            thread: An id in the `thread` table, or the name of one or more threads.
            frame: Zones, of any thread, that begin during the frame with this id.
            start: Zones that begin at this time or later.
            end: Zones that begin before this time.
            min_dur: Zones at least this long.
        """
        if frame is not None:
            frame_start, frame_end = self._span_of_frame(frame)
            start = frame_start if start is None else max(start, frame_start)
            end = frame_end if end is None else min(end, frame_end)
        threads = [] if thread is None else self._thread_ids(thread)
        arrays = self._database.zones(
            name,
            (min(threads, default=None), max(threads, default=None)),
            (start, None if end is None else end - 1),
            (min_dur, None),
        )
        if len(threads) > 1:  # Other threads may lie between them.
            wanted = np.isin(arrays["thread_id"], threads)
            arrays = {column: array[wanted] for column, array in arrays.items()}
        return self._zone_frame(arrays)

    def _span_of_frame(self, frame: int) -> tuple[int, int]:
        rows = self.sql("SELECT ts, ts + dur AS end_ts FROM frame WHERE id = ?", [frame])
        if rows.empty:
            raise _core.HooklineError(f"{self.path} has no frame with id {frame}")
        return int(rows["ts"][0]), int(rows["end_ts"][0])

    def _thread_ids(self, thread: int | str) -> list[int]:
        column = "name" if isinstance(thread, str) else "id"
        rows = self.sql(f"SELECT id FROM thread WHERE {column} = ?", [thread])
        if rows.empty:
            raise _core.HooklineError(f"{self.path} has no thread with {column} {thread!r}")
        return rows["id"].tolist()

    def _function_names(self, function_ids: NDArray[Any]) -> pd.Categorical[str]:
        """A small code for each row, where a string for each would take most of the time."""
        functions = self.sql("SELECT id, name FROM function")
        codes, names = pd.factorize(functions["name"], sort=True)
        code_of_id = np.zeros(functions["id"].to_numpy().max(initial=0) + 1, dtype=np.int32)
        code_of_id[functions["id"]] = codes
        return pd.Categorical.from_codes(code_of_id[function_ids], names)

    def _zone_frame(self, arrays: dict[str, NDArray[Any]]) -> pd.DataFrame:
        columns: dict[str, Any] = dict(arrays)
        for column in ("thread_id", "function_id", "depth"):
            columns[column] = arrays[column].view(np.int32)  # So that differences cannot wrap.
        columns["parent_id"] = pd.arrays.IntegerArray(arrays["parent_id"], arrays["depth"] == 0)
        columns["unfinished"] = arrays["unfinished"].view(np.bool_)
        zones = pd.DataFrame(columns, copy=False)
        zones.insert(3, "name", pd.Series(self._function_names(arrays["function_id"])))
        return zones


def _data_frame(columns: _core.Columns) -> pd.DataFrame:
    # Keyed by position, since a join can give two columns one name.
    frame = pd.DataFrame(dict(enumerate(values for _, values in columns)), copy=False)
    frame.columns = pd.Index([name for name, _ in columns])
    return frame
