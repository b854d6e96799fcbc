"""From the arrays of `_core` to data frames, with no Python object for each row."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hookline import _core

_NULL, _INTEGER, _REAL, _TEXT, _BLOB = range(5)


def data_frame(columns: list[_core.Column]) -> pd.DataFrame:
    # Keyed by position, since a join can give two columns one name.
    arrays = {place: _array(*column[1:]) for place, column in enumerate(columns)}
    frame = pd.DataFrame(arrays, copy=False)
    frame.columns = pd.Index([name for name, *_ in columns])
    return frame


def _array(kinds: NDArray[np.uint8], words: NDArray[np.int64], strings: list[str | bytes]) -> Any:
    is_null, is_integer, is_real = kinds == _NULL, kinds == _INTEGER, kinds == _REAL
    if not strings and not is_real.any():
        if not is_integer.any():
            return np.full(len(kinds), None, dtype=object)
        return pd.arrays.IntegerArray(words, is_null) if is_null.any() else words
    if not strings:
        return np.where(is_null, np.nan, np.where(is_real, words.view(np.float64), words))
    if not (is_integer | is_real).any():
        return pd.Series(strings).array.take(np.where(is_null, -1, words), allow_fill=True)
    mixed = np.full(len(kinds), None, dtype=object)
    mixed[is_integer] = words[is_integer]
    mixed[is_real] = words[is_real].view(np.float64)
    mixed[kinds >= _TEXT] = np.array(strings, dtype=object)[words[kinds >= _TEXT]]
    return mixed


class ZoneNames:
    """A small code for each function's name, where a string for each zone would take the time."""

    def __init__(self, functions: pd.DataFrame) -> None:
        names = pd.Categorical(functions["name"])
        ids = functions["id"].to_numpy(np.int64)
        self.dtype = names.dtype
        # In pandas' own width, so that the codes need no conversion. The last is for unknown ids.
        self.codes = np.full(ids.max(initial=0) + 2, -1, dtype=names.codes.dtype)
        self.codes[ids] = names.codes


def zone_frame(arrays: list[NDArray[Any]], names: ZoneNames) -> pd.DataFrame:
    id_, thread_id, function_id, ts, dur, self_dur, depth, parent_id, unfinished, codes = arrays
    columns = {
        "id": id_,
        "thread_id": thread_id,
        "function_id": function_id,
        "name": pd.Categorical.from_codes(codes, dtype=names.dtype, validate=False),
        "ts": ts,
        "dur": dur,
        "self_dur": self_dur,
        "depth": depth,
        "parent_id": pd.arrays.IntegerArray(parent_id, depth == 0),
        "unfinished": unfinished.view(np.bool_),
    }
    return pd.DataFrame(columns, copy=False)
