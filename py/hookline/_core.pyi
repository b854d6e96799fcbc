from os import PathLike
from typing import Any, ClassVar, TypeAlias

from numpy.typing import NDArray

Columns: TypeAlias = list[tuple[str, NDArray[Any] | list[Any]]]
Bounds: TypeAlias = tuple[int | None, int | None]  # Both ends are included.

class HooklineError(Exception): ...

class FrameMode:
    AS_RECORDED: ClassVar[FrameMode]
    CALL: ClassVar[FrameMode]
    BETWEEN_CALLS: ClassVar[FrameMode]

class Database:
    def __init__(self, path: str | PathLike[str], mode: FrameMode, selector: str, /) -> None: ...
    def frames(self) -> Columns: ...
    def percentile(self, percent: float, /) -> int: ...
    def query(self, sql: str, parameters: list[Any], /) -> Columns: ...
    def zones(
        self, selector: str | None, thread_id: Bounds, ts: Bounds, dur: Bounds, /
    ) -> dict[str, NDArray[Any]]: ...
