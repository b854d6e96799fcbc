import fcntl
import io
import os
import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import hookline
from hookline import Capture

ENDLESS = "SELECT count(*) FROM zone a, zone b, zone c WHERE a.dur + b.dur < -c.dur"


class EnoughError(Exception):
    pass


def test_zones_stream_in_batches(busy: Capture) -> None:
    whole = busy.zones()
    assert whole["id"].tolist() == list(range(1, 300_002))
    assert whole["self_dur"].sum() == busy.functions()["self_dur"].sum()
    batches = list(busy.zone_batches(rows=70_000))
    assert [len(batch) for batch in batches] == [70_000] * 4 + [20_001]
    pd.testing.assert_frame_equal(pd.concat(batches, ignore_index=True), whole)
    assert [len(batch) for batch in busy.zone_batches("load", rows=50)] == [50, 50]


def test_a_batch_may_be_changed_while_others_follow(capture: Capture) -> None:
    ids = []
    for batch in capture.zone_batches(thread="worker", rows=3):
        ids += batch.pop("id").tolist()
    assert ids == capture.zones(thread="worker")["id"].tolist()


@pytest.mark.parametrize(("rows", "lengths"), [(20, [20, 20, 10]), (25, [25, 25]), (99, [50])])
def test_queries_stream_in_batches(capture: Capture, rows: int, lengths: list[int]) -> None:
    batches = []
    for batch in capture.sql_batches("SELECT * FROM frame WHERE id > ?", [0], rows=rows):
        assert len(capture.zones(frame=batch["id"][0])) == 3
        batches.append(batch)
    assert [len(batch) for batch in batches] == lengths
    assert pd.concat(batches, ignore_index=True).equals(capture.sql("SELECT * FROM frame"))


def test_ctrl_c_ends_a_query_and_leaves_the_capture_usable(busy: Capture) -> None:
    timer = threading.Timer(0.15, os.kill, [os.getpid(), signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012
            timer.start()
            busy.sql(ENDLESS)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(busy.frames()) == 100


def test_an_import_reports_its_share_and_can_be_cancelled(busy: Capture, tmp_path: Path) -> None:
    def give_up(task: str, share: float | None) -> None:
        if share is not None:
            raise EnoughError(task, share)

    trace = shutil.copy(busy.path, tmp_path / "run.hlt")
    with (tmp_path / ".run.hlt.db.importing").open("w") as other_import:
        fcntl.flock(other_import, fcntl.LOCK_EX)  # So that this one cannot end too soon.
        with hookline.progress(give_up), pytest.raises(EnoughError) as info:
            hookline.open(trace)
    assert info.value.args == ("importing", 0)
    assert len(hookline.open(trace).frames()) == 100


def test_a_call_that_waits_for_its_turn_can_be_cancelled(busy: Capture) -> None:
    has_begun, should_end = threading.Event(), threading.Event()

    def watch(_task: str, _share: float | None) -> None:
        has_begun.set()
        if should_end.is_set():
            raise EnoughError

    def hog() -> None:
        with hookline.progress(watch):
            busy.sql(ENDLESS)

    def give_up(task: str, _share: float | None) -> None:
        raise EnoughError(task)

    with ThreadPoolExecutor(1) as pool:
        hogging = pool.submit(hog)
        try:
            assert has_begun.wait(60)  # This thread runs meanwhile, so the query has no GIL.
            with hookline.progress(give_up), pytest.raises(EnoughError, match="comparing"):
                busy.why()
        finally:
            should_end.set()
    assert isinstance(hogging.exception(), EnoughError)


def test_a_terminal_shows_progress_and_is_left_clean(
    busy: Capture, monkeypatch: pytest.MonkeyPatch
) -> None:
    class Terminal(io.StringIO):
        def isatty(self) -> bool:
            return True

        def flush(self) -> None:
            if self.getvalue().count("\r") == 1:
                raise EnoughError

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with pytest.raises(EnoughError):
        busy.sql(ENDLESS)
    assert terminal.getvalue().startswith("\rquerying ")
    assert terminal.getvalue().endswith("\r\x1b[K")
