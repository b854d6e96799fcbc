"""`hookline diff` and `hookline check`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TypedDict, Unpack

import pandas as pd

from hookline import _core
from hookline._columns import data_frame
from hookline._progress import call
from hookline._requests import (
    CheckRequest,
    Clock,
    Duration,
    FrameRule,
    PathLike,
    Subject,
    to_ns,
    to_percentile,
)
from hookline.capture import Capture, open
from hookline.errors import AnalysisError, CheckFailedError, raising

Run = Capture | PathLike
Runs = Run | Iterable[Run]


class Measure(TypedDict, total=False):
    """The keywords that say what a check measures.

    Attributes:
        percentile: What `limit` and `max_regression` apply to (99).
        function: A selector, whose calls are timed in place of frames.
        frame_set: Only the frames of this name.
        warm_up: Leaves out each process's first so many frames, or a time such as `'2s'`.
        clock: `'quiet'` leaves out a thread's waits for a core, and `'cpu'` all its waits.
        config: A TOML file of rules.
    """

    percentile: float | None
    function: str | None
    frame_set: str | None
    warm_up: int | str | None
    clock: Clock | None
    config: PathLike | None


class Rules(Measure, total=False):
    """The keywords of a check: those of `Measure`, and these.

    Attributes:
        p50: The longest P50 that passes, in each run: nanoseconds, or text such as `'16.6ms'`.
        p99: The same for P99.
        max: The same for the slowest frame.
        limit: The same for `percentile`.
        max_regression: The most that `percentile` may grow from the baseline, as text (`'5%'`).
    """

    p50: Duration | None
    p99: Duration | None
    max: Duration | None
    limit: Duration | None
    max_regression: str | None


@dataclass(frozen=True, eq=False, repr=False)
class CheckResult:
    """True only if everything passed. `str()` gives what `hookline check` prints.

    Attributes:
        status: The command's exit status: 0 (pass), 1 (failure) or 2 (cannot judge).
        findings: The rows of `hookline check --format json`.
    """

    status: int
    text: str
    findings: pd.DataFrame

    def __bool__(self) -> bool:
        return self.status == 0

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{escape(self.text)}</pre>'

    def require_pass(self) -> None:
        """Raises `CheckFailedError`, with the figures and their causes, unless all passed."""
        if not self:
            raise CheckFailedError(self.text)


def diff(
    before: Run,
    after: Run,
    *,
    percentile: float | None = None,
    function: str | None = None,
    frame_set: str | None = None,
    warm_up: int | str | None = None,
    clock: Clock | None = None,
) -> pd.DataFrame:
    """The rows of `hookline diff --format json`: percentiles, then functions by their change.

    With `percentile`, functions are compared only in the frames from there up. The other keywords
    are those of `Measure`.
    """
    first, second = (run if isinstance(run, Capture) else open(run) for run in (before, after))
    if first is second:  # The two are read at once.
        second = Capture(first._unchanged_path(), first._frame_rule)
    subject = Subject.of(function, frame_set, warm_up, clock)
    from_percent = 0 if percentile is None else to_percentile(percentile)
    request = (first._database, second._database, subject, from_percent)
    return data_frame(call("comparing", AnalysisError, _core.diff, *request))


def check(runs: Runs, *, baseline: Runs = (), **rules: Unpack[Rules]) -> CheckResult:
    """Judges runs of one build against limits, or against a baseline, as `hookline check` does.

    Args:
        runs: Captures or their paths. Five show how noisy they are.
        baseline: Runs of another build, or a file that `save_baseline` wrote.
        **rules: Such as `p99='16.6ms'` or `max_regression='5%'`; see `Rules`.
    """
    new, old = _listed(runs), _listed(baseline)
    request = _check_request(_paths(old), **rules)
    frames = _frame_rule(new + old)
    files = _readable_paths(new, frames)
    status, text, findings = call("checking", AnalysisError, _core.check, files, frames, request)
    return CheckResult(status, text.rstrip("\n"), data_frame(findings))


def save_baseline(runs: Runs, output: PathLike, **measure: Unpack[Measure]) -> None:
    """Writes what `check` needs of these runs to a small file, which may be committed."""
    listed = _listed(runs)
    frames = _frame_rule(listed)
    request = (_readable_paths(listed, frames), frames, _check_request([], **measure), output)
    call("saving the baseline", AnalysisError, _core.save_baseline, *request)


def _listed(runs: Runs) -> list[Run]:
    return [runs] if isinstance(runs, Capture | str | os.PathLike) else list(runs)


def _paths(runs: list[Run]) -> list[Path]:
    return [run._unchanged_path() if isinstance(run, Capture) else Path(run) for run in runs]


def _readable_paths(runs: list[Run], frames: FrameRule) -> list[Path]:
    """Opens each first, so that a bad file raises what it does elsewhere. The import is kept."""
    for run in runs:
        if not isinstance(run, Capture):
            Capture(Path(run), frames)
    return _paths(runs)


def _frame_rule(runs: list[Run]) -> FrameRule:
    captures = [run for run in runs if isinstance(run, Capture)]
    rules = {run._frame_rule for run in captures}
    if len(rules) > 1:  # One may have been recorded with the very frames that another was given.
        frames = "SELECT frame_mode, frame_selector FROM capture"
        if len({tuple(run.sql(frames).iloc[0]) for run in captures}) == 1:
            rules.discard(FrameRule())
    if len(rules) > 1:
        raise ValueError("the captures were opened with different choices of frames")
    return rules.pop() if rules else FrameRule()


def _check_request(
    baselines: list[Path],
    *,
    p50: Duration | None = None,
    p99: Duration | None = None,
    max: Duration | None = None,
    limit: Duration | None = None,
    max_regression: str | None = None,
    percentile: float | None = None,
    function: str | None = None,
    frame_set: str | None = None,
    warm_up: int | str | None = None,
    clock: Clock | None = None,
    config: PathLike | None = None,
) -> CheckRequest:
    if not isinstance(max_regression, str | None):
        raise TypeError("max_regression takes text such as '5%', since 5 could be 5% or 500%")
    with raising(ValueError):
        growth = (
            None if max_regression is None else _core.parse_growth(max_regression, "max_regression")
        )
    limits = [(50.0, "p50", p50), (99.0, "p99", p99), (100.0, "max", max)]
    return CheckRequest(
        subject=Subject.of(function, frame_set, warm_up, clock),
        percentile=None if percentile is None else to_percentile(percentile),
        limit_ns=None if limit is None else to_ns(limit, "limit"),
        other_limits_ns=[(at, to_ns(time, name)) for at, name, time in limits if time is not None],
        max_regression=growth,
        baselines=baselines,
        config=config,
    )
