"""What `hookline record --gpu` saw."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable
from typing import SupportsIndex

import pandas as pd

from hookline._requests import FrameIds


class Gpu:
    """`Capture.gpu`. `search` keeps the rows that hold that text, in a tree with their relatives.

    `frame` is a `frame.id`, or several. `parameters` and `description` are parsed JSON.
    """

    def __init__(self, view: Callable[[str, str, FrameIds | None, int], pd.DataFrame]) -> None:
        self._view = view

    def frames(self, frame: FrameIds | None = None) -> pd.DataFrame:
        """Each frame's CPU and GPU time and what it was `bound` by, the slowest first."""
        return self._rows("frames", frame=frame)

    def calls(self, search: str = "", *, frame: FrameIds | None = None) -> pd.DataFrame:
        """The Vulkan calls of the frames that were captured in depth, as a tree."""
        return self._rows("calls", search, frame)

    def commands(self, search: str = "", *, frame: FrameIds | None = None) -> pd.DataFrame:
        """What their command buffers held, as a tree in the order of execution."""
        return self._rows("commands", search, frame)

    def draws(self, search: str = "", *, frame: FrameIds | None = None) -> pd.DataFrame:
        """Their draws and dispatches with time and pipeline statistics, the slowest first."""
        return self._rows("draws", search, frame)

    def state(self, command_id: SupportsIndex) -> pd.DataFrame:
        """What was bound at a draw or dispatch."""
        return self._rows("state", command_id=operator.index(command_id))

    def hangs(self, search: str = "") -> pd.DataFrame:
        """The `progress` of each pending command at each time-out or loss of the device."""
        return self._rows("hang", search)

    def _rows(
        self, view: str, search: str = "", frame: FrameIds | None = None, command_id: int = 0
    ) -> pd.DataFrame:
        rows = self._view(f"gpu-{view}", search, frame, command_id)
        for column in rows.columns.intersection(["parameters", "description"]):
            parsed = [json.loads(text) if isinstance(text, str) else None for text in rows[column]]
            rows[column] = pd.Series(parsed, index=rows.index, dtype=object)
        return rows
