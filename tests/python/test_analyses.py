import json
import re
import shutil
import subprocess
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

import hookline
from hookline import AnalysisError, Capture, NoMatchError

CliRows = Callable[..., Any]


def records(rows: pd.DataFrame) -> Any:
    return json.loads(rows.to_json(orient="records", double_precision=15))


def assert_same(rows: pd.DataFrame, expected: Any) -> None:
    assert expected
    assert records(rows) == [pytest.approx(row) for row in expected]


def test_functions_cover_the_capture_or_a_part(capture: Capture) -> None:
    functions = capture.functions().set_index("name")
    assert functions["calls"].to_dict() == {"work": 103, "tick": 50, "job": 3}
    assert functions["self_dur"].is_monotonic_decreasing
    assert functions["file"].str.endswith("program.c").all()
    assert capture.functions("t*")["name"].tolist() == ["tick"]

    def calls(rows: pd.DataFrame) -> dict[Any, Any]:
        return rows.set_index("name")["calls"].to_dict()

    starts = capture.frames()["ts"]
    assert calls(capture.functions(frame=[3, 4, 4, 9])) == {"work": 6, "tick": 3}
    assert calls(capture.functions("work", slowest=2)) == {"work": 4}
    assert calls(capture.functions(thread="w*r")) == {"work": 2, "job": 2}
    assert calls(capture.functions("work", start=starts[10], end=starts[20])) == {"work": 20}
    with pytest.raises(NoMatchError, match="did you mean 'tick'"):
        capture.functions("tock", frame=1)


def test_the_call_tree_links_each_path_to_its_caller(capture: Capture) -> None:
    tree = capture.call_tree()
    callers = tree["parent"].map(tree["name"]).fillna("")
    assert set(zip(callers, tree["name"], tree["calls"], strict=True)) == {
        ("", "tick", 50),
        ("tick", "work", 100),
        ("", "job", 3),
        ("job", "work", 3),
    }
    assert capture.call_tree("job")["name"].tolist() == ["job", "work"]


def test_any_view_is_the_commands(capture: Capture, cli_rows: CliRows) -> None:
    assert "callers" in hookline.views()
    expected = cli_rows("profile", capture.path, "--by", "callers", "--function", "work")
    assert_same(capture.profile("callers", "work"), expected)
    assert len(capture.profile("frames")) == 100
    with pytest.raises(AnalysisError, match="there is no view 'flot'; use flat"):
        capture.profile("flot")


def test_samples_may_stand_in_for_zones(busy: Capture, cli_rows: CliRows) -> None:
    if busy.sql("SELECT 1 FROM sample LIMIT 1").empty:
        pytest.skip("this machine allows no sampling")
    expected = cli_rows("profile", busy.path, "--samples", "wall", "--top", "999")
    assert_same(busy.functions(samples="wall"), expected)
    assert "main" in set(busy.call_tree(samples="wall")["name"])


def test_the_report_is_the_commands(slow: Capture, cli_rows: CliRows) -> None:
    report, expected = slow.report(), cli_rows("report", slow.path)
    assert list(report) == list(expected)
    assert_same(report["frames"], [expected["frames"]])
    assert_same(report["functions_by_self"], expected["functions_by_self"])


def test_why_is_the_commands(slow: Capture, cli_rows: CliRows) -> None:
    assert slow.why(20).query("name == 'load'")["extra_dur"].sum() > 10_000_000
    assert_same(slow.why(), cli_rows("why", slow.path, "--top", "99"))
    assert_same(
        slow.why([20, 40]), cli_rows("why", slow.path, "--frame-id", "20,40", "--top", "99")
    )


def test_a_notebook_shows_why_in_words_and_any_part_of_it_as_data(slow: Capture) -> None:
    why: Any = slow.why(20)
    assert re.search(r"\d ms</td><td[^>]*>serve &gt; load</td>", why._repr_html_())
    assert type(why[["name"]]) is pd.DataFrame
    with pytest.raises(ValueError, match="is no clock"):
        slow.why(clock="idle")  # type: ignore[arg-type]


def test_diff_is_the_commands(fast: Capture, slow: Capture, cli_rows: CliRows) -> None:
    changes = hookline.diff(fast, slow.path, percentile=99)
    assert_same(changes, cli_rows("diff", fast.path, slow.path, "--percentile", "99"))
    assert changes.query("kind == 'function'")["name"].iloc[0] == "load"
    assert (hookline.diff(slow, slow)["change_dur"] == 0).all()


def test_check_is_the_commands(slow: Capture, cli_rows: CliRows) -> None:
    result = hookline.check(slow, p99="10ms", p50=timedelta(seconds=9))
    words: list[str | Path] = ["check", slow.path, "--p50", "9s", "--p99", "10ms"]
    assert_same(result.findings, cli_rows(*words))
    command = subprocess.run([hookline.executable(), *words], capture_output=True, check=False)
    assert (result.status, f"{result}\n") == (command.returncode, command.stdout.decode())
    assert (result.status, bool(result)) == (1, False)
    with pytest.raises(hookline.CheckFailedError, match="load"):
        result.require_pass()
    assert hookline.check(slow.path, max=9_000_000_000)


def test_a_check_that_cannot_judge_is_not_true(capture: Capture) -> None:
    result = hookline.check(capture, p99="9s", warm_up=50)
    assert (result.status, bool(result)) == (2, False)


@pytest.mark.parametrize(
    ("rules", "error", "message"),
    [
        ({"p99": 16.6}, TypeError, "whole nanoseconds or text"),
        ({"p99": "fast"}, ValueError, "p99"),
        ({"max_regression": 5}, TypeError, "text such as '5%'"),
        ({"p99": "1s", "function": " "}, ValueError, "empty"),
        ({"p98": "1s"}, TypeError, "p98"),
        ({}, AnalysisError, "needs a limit"),
    ],
)
def test_bad_rules_are_refused(
    slow: Capture, rules: Any, error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        hookline.check(slow, **rules)


def test_check_never_judges_another_run(fast: Capture, slow: Capture, tmp_path: Path) -> None:
    opened = hookline.open(shutil.copy(slow.path, tmp_path / "run.hlt"))
    shutil.copy(fast.path, opened.path)
    with pytest.raises(hookline.CaptureError, match="has changed since it was opened"):
        hookline.check(opened, p99="10ms")
    with pytest.raises(hookline.CaptureNotFoundError):
        hookline.check([fast, tmp_path / "none.hlt"], p99="10ms")


def test_export_writes_a_part(capture: Capture, tmp_path: Path) -> None:
    capture.export(tmp_path / "stacks.txt", "folded", thread="loader")
    assert "job;work" in (tmp_path / "stacks.txt").read_text()
    assert "tick" not in (tmp_path / "stacks.txt").read_text()
    with pytest.raises(hookline.ExportError):
        capture.export(capture.path, "html")


def test_a_trace_given_frames_is_checked_against_a_database(fast: Capture, slow: Capture) -> None:
    new, old = hookline.open(slow.path, frame="serve"), hookline.open(f"{fast.path}.db")
    assert hookline.check(new, baseline=old).text == hookline.check(slow, baseline=old).text
