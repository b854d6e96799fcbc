"""What `_core` is asked, and the forms that callers may give it in."""

import operator
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Literal, SupportsIndex, get_args

import pandas as pd

from hookline import _core
from hookline.errors import raising

Clock = Literal["wall", "quiet", "cpu"]
PathLike = str | os.PathLike[str]
Duration = SupportsIndex | str | timedelta
"""Nanoseconds, text such as `'16.6ms'`, or a `timedelta`."""
FrameIds = SupportsIndex | Iterable[SupportsIndex]
"""A `frame.id`, or several."""
Threads = SupportsIndex | str | Iterable[SupportsIndex | str]
"""A `thread.id`, a name or a glob on names; or several."""
Bounds = tuple[int | None, int | None]  # Both ends are included.


def to_ns(duration: Duration, name: str) -> int:
    if isinstance(duration, str):
        with raising(ValueError):
            return _core.parse_duration(duration, name)
    if isinstance(duration, timedelta):
        return pd.Timedelta(duration).value
    if isinstance(duration, bool) or not isinstance(duration, SupportsIndex):
        raise TypeError(
            f"{name} takes whole nanoseconds or text such as '16.6ms', not {duration!r}"
        )
    if operator.index(duration) < 0:
        raise ValueError(f"{name} cannot be negative")
    return operator.index(duration)


def to_percentile(percentile: float | str) -> float:
    with raising(ValueError):
        return _core.parse_percentile(str(percentile), "percentile")


def to_count(count: SupportsIndex, name: str) -> int:
    if not 0 < operator.index(count) < 2**31:
        raise ValueError(f"{name} must be from 1 to {2**31 - 1}, and is {count}")
    return operator.index(count)


def to_frame_ranges(frames: FrameIds | None) -> list[Bounds]:
    if frames is None:
        return []
    ranges: list[tuple[int, int]] = []
    for id_ in sorted(map(operator.index, frames if isinstance(frames, Iterable) else [frames])):
        first = ranges.pop()[0] if ranges and ranges[-1][1] >= id_ - 1 else id_
        ranges.append((first, id_))
    if not ranges:
        raise ValueError("frame is empty; None stands for all")
    return list(ranges)


def to_threads(threads: Threads | None) -> list[str]:
    if threads is None:
        return []
    each = [threads] if isinstance(threads, str) or not isinstance(threads, Iterable) else threads
    texts = [one if isinstance(one, str) else f"id:{operator.index(one)}" for one in each]
    if not texts:
        raise ValueError("thread is empty; None stands for all")
    return texts


@dataclass(frozen=True)
class FrameRule:
    frame: str | None = None
    frame_between: str | None = None

    def __post_init__(self) -> None:
        if self.frame is not None and self.frame_between is not None:
            raise ValueError("give only one of frame and frame_between")


@dataclass(frozen=True)
class Subject:
    function: str | None = None
    frame_set: str | None = None
    warm_up: str | None = None
    clock: Clock | None = None

    @staticmethod
    def of(
        function: str | None, frame_set: str | None, warm_up: int | str | None, clock: Clock | None
    ) -> "Subject":
        if any(name is not None and not name.strip() for name in (function, frame_set)):
            raise ValueError("the name of a function or frame_set is empty")
        if clock is not None and clock not in get_args(Clock):
            raise ValueError(f"{clock!r} is no clock; use 'wall', 'quiet' or 'cpu'")
        return Subject(function, frame_set, None if warm_up is None else str(warm_up), clock)


@dataclass(frozen=True)
class Scope:
    threads: list[str] = field(default_factory=list)
    frame_ids: list[Bounds] = field(default_factory=list)
    slowest: int | None = None
    last: int | None = None
    from_ns: int | None = None  # Since the start of the capture.
    to_ns: int | None = None
    samples: str = ""


@dataclass(frozen=True)
class ZoneRequest:
    id: Bounds
    ts: Bounds
    dur: Bounds
    function_ids: list[int] | None
    thread_ids: list[int]  # Sorted; empty for all.
    all_zones: int


@dataclass(frozen=True)
class CheckRequest:
    subject: Subject
    percentile: float | None = None
    limit_ns: int | None = None
    other_limits_ns: list[tuple[float, int]] = field(default_factory=list)
    max_regression: float | None = None
    baselines: list[Path] = field(default_factory=list)
    config: PathLike | None = None


@dataclass(frozen=True)
class HtmlRequest:
    page: Path
    title: bytes
    scope: Scope
    address: str = ""
    with_sources: bool = False
