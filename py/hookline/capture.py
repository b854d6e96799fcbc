"""One capture and the questions that it answers."""

from __future__ import annotations

import operator
import os
from pathlib import Path
from typing import Literal, SupportsIndex, TypedDict, Unpack

import pandas as pd

from hookline import _core, _summary, notebook
from hookline._columns import data_frame
from hookline._progress import call
from hookline._requests import (
    Clock,
    FrameIds,
    FrameRule,
    HtmlRequest,
    PathLike,
    Scope,
    Subject,
    Threads,
    to_count,
    to_frame_ranges,
    to_percentile,
)
from hookline._tables import Tables
from hookline.errors import AnalysisError, CaptureError, CaptureNotFoundError, ExportError
from hookline.gpu import Gpu
from hookline.toolchain import viewer_page

_ALL_ROWS = 2**31 - 1


class Part(TypedDict, total=False):
    """The keywords that choose a part of a capture. All that are given must hold.

    Attributes:
        thread: The thread with this `thread.id`, or those with this name or glob; or several.
        frame: The frame with this id, or several; each on its own thread, unless `thread` is given.
        slowest: So many of the slowest frames.
        last: So many of the last frames.
        start: From this `ts`.
        end: Until this `ts`.
        samples: Counts samples in place of zones: `'cpu'`, `'blocked'`, `'wall'` or an event.
    """

    thread: Threads | None
    frame: FrameIds | None
    slowest: int | None
    last: int | None
    start: SupportsIndex | None
    end: SupportsIndex | None
    samples: str | None


def open(path: PathLike, *, frame: str | None = None, frame_between: str | None = None) -> Capture:
    """Opens a database (.db), or a trace (.hlt), which is imported unless that was done before.

    For a trace, `frame` or `frame_between` chooses other frames than were chosen when recording.

    Raises:
        CaptureError: The file is missing, unreadable, or no capture.
    """
    return Capture(Path(path), FrameRule(frame, frame_between))


def views() -> list[str]:
    """The names that `Capture.profile` takes."""
    return _core.view_names()


class Capture(Tables):
    """A read-only capture, from `hookline.open`. Times are nanoseconds. Threads may share one."""

    def __init__(self, path: Path, frames: FrameRule, owner: object = None) -> None:
        self._location = path.absolute()
        self._stamp = _stamp_of(path)
        error = CaptureError if os.path.lexists(path) else CaptureNotFoundError
        super().__init__(call("importing", error, _core.open, path, frames), path)
        self._frame_rule = frames
        self._owner = owner  # Of a temporary file, which must last as long as this.

    def __repr__(self) -> str:
        return f"<hookline.Capture {str(self.path)!r}>"

    def _repr_html_(self) -> str:
        return _summary.html(self)

    def percentile(self, percent: float) -> int:
        """The exact nearest-rank frame time, for `percent` from 0 to 100."""
        return call("sorting frames", AnalysisError, _core.percentile, self._database, percent)

    def report(self, top: int = 10) -> dict[str, pd.DataFrame]:
        """The sections of `hookline report --format json`, with `top` rows in each ranking."""
        top = to_count(top, "top")
        sections = call("summarising", AnalysisError, _core.report, self._database, top)
        return {name: data_frame(columns) for name, columns in sections.items()}

    def profile(
        self,
        view: str,
        function: str | None = None,
        *,
        top: int | None = None,
        **part: Unpack[Part],
    ) -> pd.DataFrame:
        """Any view of `hookline profile --by`; `hookline.views()` lists them.

        Args:
            view: Such as `'bottom-up'`, `'callers'` or `'locks'`.
            function: A selector.
            top: The most rows. The default is all.
            **part: `thread`, `frame`, `slowest`, `last`, `start`, `end` and `samples`; see `Part`.
        """
        top = _ALL_ROWS if top is None else to_count(top, "top")
        request = (view, self._scope(**part), function or "", top, 0)
        return data_frame(call("profiling", AnalysisError, _core.profile, self._database, *request))

    @property
    def gpu(self) -> Gpu:
        """The frames, calls, draws and hangs of a recording with `gpu=True`."""

        def view(name: str, search: str, frame: FrameIds | None, command_id: int) -> pd.DataFrame:
            request = (
                self._database,
                name,
                self._scope(frame=frame),
                search,
                _ALL_ROWS,
                command_id,
            )
            return data_frame(call("profiling", AnalysisError, _core.profile, *request))

        return Gpu(view)

    def functions(self, name: str | None = None, **part: Unpack[Part]) -> pd.DataFrame:
        """Calls and times by function, the most self time first.

        For the whole capture, the columns are those of `function_stats`, with `file`, `line` and
        `module`. For a part, or a capture that has only samples, they are the view `flat`'s.
        """
        if any(value is not None for value in part.values()) or self._facts["zones"] == 0:
            rows = _name_first(self.profile("flat", name, **part))
        else:
            rows = self.sql(
                "SELECT function_stats.*, file, line, module FROM function_stats"
                " LEFT JOIN function ON id = function_id ORDER BY self_dur DESC, function_id"
            )
            if name is not None:
                rows = rows[rows["function_id"].isin(self._function_ids(name))]
        return rows.reset_index(drop=True).astype({"partial": bool} if "partial" in rows else {})

    def call_tree(self, function: str | None = None, **part: Unpack[Part]) -> pd.DataFrame:
        """A row for each path of calls, depth first. `parent` is the caller's place in the index.

        With `function`, a selector, it has only what lies below those functions' calls.
        """
        tree = self.profile("top-down", function, **part)
        latest_at_depth: dict[int, int] = {}
        parents = []
        for row, depth in enumerate(tree["depth"]):
            parents.append(latest_at_depth.get(depth - 1))
            latest_at_depth[depth] = row
        tree["parent"] = pd.array(parents, dtype="Int64")
        return _name_first(tree)

    def why(
        self,
        frame: FrameIds | None = None,
        *,
        percentile: float = 99,
        function: str | None = None,
        frame_set: str | None = None,
        warm_up: int | str | None = None,
        clock: Clock | None = None,
    ) -> pd.DataFrame:
        """What makes slow frames slower than typical ones, the most extra time first.

        The rows are those of `hookline why --format json`.

        Args:
            frame: The slow frames' ids.
            percentile: Without `frame`, the frames from here up are the slow ones.
            function: A selector, whose calls are timed in place of frames.
            frame_set: Only the frames of this name.
            warm_up: Leaves out each process's first so many frames, or a time such as `'2s'`.
            clock: `'quiet'` leaves out a thread's waits for a core, and `'cpu'` all its waits.
        """
        subject = Subject.of(function, frame_set, warm_up, clock)
        question = (subject, to_percentile(percentile), to_frame_ranges(frame))
        columns = call("comparing", AnalysisError, _core.why, self._database, *question)
        return _summary.Causes(data_frame(columns))

    def view(
        self, frame: SupportsIndex | None = None, *, height: int = 640, most_bytes: int = 8_000_000
    ) -> notebook.View:
        """The viewer, for a notebook's cell to show, zoomed to the frame with this id.

        The cell's output holds the viewer and its data, so the browser needs no way to reach the
        kernel's machine. A capture of more than `most_bytes` is cut to an excerpt around the frame,
        by default the slowest.
        """
        return notebook.embed(self, frame, to_count(height, "height"), most_bytes)

    def export(
        self,
        output: PathLike,
        to: Literal["html", "perfetto", "callgrind", "pprof", "folded", "csv"],
        *,
        source: bool = False,
        **part: Unpack[Part],
    ) -> None:
        """Writes the capture, or a part of it, as `hookline export` does.

        With `source`, a page of HTML also holds the source files of what ran.
        """
        if source and to != "html":
            raise ValueError("source is only for html")
        scope = self._scope(**part)
        if to == "html":
            if scope.samples:
                raise ValueError("the page has every kind of sample; drop samples")
            self._export_html(output, scope, source=source)
        else:
            call("exporting", ExportError, _core.export, self._database, to, scope, output)

    def _export_html(
        self, output: PathLike, scope: Scope, address: str = "", *, source: bool = False
    ) -> None:
        request = HtmlRequest(viewer_page(), os.fsencode(self.path.name), scope, address, source)
        call("exporting", ExportError, _core.export_html, self._database, request, output)

    def _scope(
        self,
        *,
        thread: Threads | None = None,
        frame: FrameIds | None = None,
        slowest: int | None = None,
        last: int | None = None,
        start: SupportsIndex | None = None,
        end: SupportsIndex | None = None,
        samples: str | None = None,
    ) -> Scope:
        def since_start(ts: SupportsIndex | None) -> int | None:
            return None if ts is None else max(operator.index(ts) - self._facts["ts"], 0)

        return Scope(
            threads=[f"id:{id_}" for id_ in self._thread_ids(thread)],
            frame_ids=to_frame_ranges(frame),
            slowest=None if slowest is None else to_count(slowest, "slowest"),
            last=None if last is None else to_count(last, "last"),
            from_ns=since_start(start),
            to_ns=since_start(end),
            samples=samples or "",
        )

    def _unchanged_path(self) -> Path:
        """For a call that opens the file anew, and must find this capture in it."""
        if _stamp_of(self._location) != self._stamp:
            raise CaptureError(f"{self.path} has changed since it was opened; open it again")
        return self.path if self.path.absolute() == self._location else self._location


def _name_first(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[["name", *rows.columns.drop("name")]]


def _stamp_of(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
