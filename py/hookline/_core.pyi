from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from hookline._requests import (
    Bounds,
    CheckRequest,
    FrameRule,
    HtmlRequest,
    PathLike,
    Scope,
    Subject,
    ZoneRequest,
)

# A name; each row's kind (NULL, integer, real, text, blob); each row's integer, real's bits, or
# index in the last item, which holds each distinct text once.
Column: TypeAlias = tuple[str, NDArray[np.uint8], NDArray[np.int64], list[str | bytes]]
# Takes the share that is done, if it is known.
OnProgress: TypeAlias = Callable[[float | None], object]

version: str

class Error(Exception): ...
class NoMatch(Error): ...  # noqa: N818

@final
class Database: ...

@final
class Cursor:
    def __init__(self, database: Database, sql: str, parameters: list[Any], /) -> None: ...

def parse_duration(text: str, name: str, /) -> int: ...
def parse_growth(text: str, name: str, /) -> float: ...
def parse_percentile(text: str, name: str, /) -> float: ...
def format_duration(duration_ns: int, /) -> str: ...
def printable(text: str | bytes, /) -> str: ...
def brief_path(names: list[str], /) -> str: ...
def view_names() -> list[str]: ...
def open(on_progress: OnProgress, path: PathLike, frames: FrameRule, /) -> Database: ...
def read_rows(on_progress: OnProgress, cursor: Cursor, most_rows: int, /) -> list[Column]: ...
def read_zones(
    on_progress: OnProgress,
    database: Database,
    request: ZoneRequest,
    name_codes: NDArray[np.signedinteger[Any]],
    most_rows: int,
    /,
) -> list[NDArray[Any]]: ...
def function_ids(on_progress: OnProgress, database: Database, selector: str, /) -> list[int]: ...
def thread_ids(on_progress: OnProgress, database: Database, threads: list[str], /) -> list[int]: ...
def percentile(on_progress: OnProgress, database: Database, percent: float, /) -> int: ...
def profile(
    on_progress: OnProgress,
    database: Database,
    view: str,
    scope: Scope,
    function: str,
    top: int,
    command_id: int,
    /,
) -> list[Column]: ...
def report(on_progress: OnProgress, database: Database, top: int, /) -> dict[str, list[Column]]: ...
def why(
    on_progress: OnProgress,
    database: Database,
    subject: Subject,
    percentile: float,
    frame_ids: list[Bounds],
    /,
) -> list[Column]: ...
def diff(
    on_progress: OnProgress,
    before: Database,
    after: Database,
    subject: Subject,
    from_percent: float,
    /,
) -> list[Column]: ...
def check(
    on_progress: OnProgress, files: Sequence[Path], frames: FrameRule, request: CheckRequest, /
) -> tuple[int, str, list[Column]]: ...
def save_baseline(
    on_progress: OnProgress,
    files: Sequence[Path],
    frames: FrameRule,
    request: CheckRequest,
    output: PathLike,
    /,
) -> None: ...
def export(
    on_progress: OnProgress, database: Database, format: str, scope: Scope, output: PathLike, /
) -> None: ...
def export_html(
    on_progress: OnProgress, database: Database, request: HtmlRequest, output: PathLike, /
) -> None: ...
def least_excerpt_bytes(on_progress: OnProgress, database: Database, scope: Scope, /) -> int: ...
def check_selector(text: str, /) -> None: ...
def list_functions(on_progress: OnProgress, pid: int, selector: str, /) -> list[Column]: ...
def switch_functions(
    on_progress: OnProgress, pid: int, enable: bool, selector: str, /
) -> tuple[int, str]: ...
def request_gpu_frame(on_progress: OnProgress, pid: int, /) -> None: ...
def save_snapshot(on_progress: OnProgress, pid: int, /) -> bytes: ...
