"""Captures as a Parquet data set, for DuckDB, Spark and the like: the extra `parquet`."""

from __future__ import annotations

import hashlib
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hookline._requests import PathLike
from hookline.capture import Capture, open
from hookline.errors import ExportError, NoMatchError, require_extra

if TYPE_CHECKING:
    import pyarrow as pa
    from pyarrow.fs import FileSystem

TABLES = ("process", "thread", "function", "function_stats", "frame", "loss", "capture")
"""Those that are always written. `capture` is the last, so a run that it lists is complete."""

_FILE = "data.parquet"
_FLAGS = {"settling", "partial", "unfinished"}


def to_parquet(
    capture: Capture | PathLike,
    root: PathLike,
    *,
    commit: str,
    host: str,
    labels: Mapping[str, str] | None = None,
    run: str | None = None,
    extra_tables: Iterable[str] = (),
    filesystem: FileSystem | None = None,
    allow_excerpt: bool = False,
) -> str:
    """Adds a capture to the data set, as `root/TABLE/run=RUN/data.parquet`, and returns RUN.

    Every row has the columns `commit`, `host` and `labels`. Exporting a run again replaces it, and
    any number of machines may add runs at once.

    Args:
        capture: A capture, or its path.
        root: The data set's folder.
        commit: The version of the program.
        host: The machine that the program ran on.
        labels: Any others, such as `{'level': 'castle'}`. They are one map column, so that runs
            with different labels still have one schema.
        run: Letters, digits, `_`, `.` and `-`. The default follows from the trace's contents.
        extra_tables: Any others of the database, such as `'zone'` or `'counter'`.
        filesystem: Of `pyarrow.fs`, for an object store. The default is the local one.
        allow_excerpt: Takes a flight recorder's piece too, whose frames would skew a percentile.
    """
    require_extra("pyarrow", "parquet")
    import pyarrow as pa
    from pyarrow import fs

    for name, text in [("commit", commit), ("host", host), *(labels or {}).items()]:
        if not isinstance(name, str) or not isinstance(text, str):
            raise TypeError(f"commit, host and labels take text, not {name!r}: {text!r}")
    if filesystem is None and "://" in os.fspath(root):
        raise ValueError(f"{root} is no local folder; give its path, and filesystem= of pyarrow.fs")
    capture = capture if isinstance(capture, Capture) else open(capture)
    if not allow_excerpt and capture.sql("SELECT is_excerpt FROM capture")["is_excerpt"][0]:
        raise ExportError(
            f"{capture.path} is an excerpt, whose frames would skew percentiles over the data set; "
            "give allow_excerpt=True, and a root of its own"
        )
    run = _run_of(capture) if run is None else run
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,200}", run):
        raise ValueError(f"run names a folder, so it takes letters, digits, _ . and -, not {run!r}")
    if isinstance(extra_tables, str):
        raise TypeError("extra_tables must be a list of names")
    schemas = {table: _schema(capture, table) for table in (*extra_tables, *TABLES)}
    schemas["capture"] = schemas.pop("capture")
    tags = {
        "commit": pa.scalar(commit, pa.string()),
        "host": pa.scalar(host, pa.string()),
        "labels": pa.scalar(dict(labels or {}), pa.map_(pa.string(), pa.string())),
    }
    folder = os.fspath(Path(root).absolute() if filesystem is None else root)
    files = filesystem or fs.LocalFileSystem()
    try:
        _remove_run(files, folder, run)
        for table, schema in schemas.items():
            batches = _batches(capture, table, schema)
            _write(files, f"{folder}/{table}/run={run}", schema, batches, tags)
    except (OSError, pa.ArrowException) as error:
        raise ExportError(f"cannot export {capture.path} to {root}: {error}") from error
    return run


def _run_of(capture: Capture) -> str:
    # Of the trace, however it was imported. An excerpt has no source.
    sql = """
        SELECT printf('%s %d %d %d', substr(source, 1, instr(source, ';')), ts, dur, unix_time_ns)
        AS source FROM capture"""
    source = capture.sql(sql)["source"][0]
    # With a letter first, so that no engine takes it for a number.
    return "r" + hashlib.sha256(source.encode()).hexdigest()[:20]


def _schema(capture: Capture, table: str) -> pa.Schema:
    """From the declared types, so that it is the same for every run, whatever its values."""
    import pyarrow as pa

    columns = capture.sql("SELECT name, upper(type) FROM pragma_table_info(?)", [table])
    if columns.empty or not re.fullmatch(r"\w+", table):
        raise NoMatchError(f"{capture.path} has no table {table!r}")
    types = {"TEXT": pa.string(), "REAL": pa.float64(), "BLOB": pa.binary()}
    return pa.schema(
        (name, pa.bool_() if name in _FLAGS else types.get(declared, pa.int64()))
        for name, declared in columns.to_numpy()
    )


def _batches(capture: Capture, table: str, schema: pa.Schema) -> Iterator[pa.Table]:
    import pyarrow as pa

    frames: Iterator[pd.DataFrame] = (
        capture.zone_batches()
        if table == "zone"
        else capture.sql_batches(f'SELECT * FROM "{table}"')
    )
    for frame in frames:
        arrays = [pa.array(frame[column.name]).cast(column.type) for column in schema]
        yield pa.table(arrays, schema=schema)


def _remove_run(files: FileSystem, folder: str, run: str) -> None:
    """Else a table that only an earlier export had would stay, with its old labels."""
    from pyarrow import fs

    tables = files.get_file_info(fs.FileSelector(folder, allow_not_found=True))
    for table in sorted(tables, key=lambda table: table.base_name != "capture"):
        path = f"{table.path}/run={run}/{_FILE}"
        if table.type == fs.FileType.Directory and files.get_file_info(path).is_file:
            files.delete_file(path)


def _write(
    files: FileSystem,
    folder: str,
    schema: pa.Schema,
    batches: Iterator[pa.Table],
    tags: Mapping[str, pa.Scalar],
) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    schema = pa.schema([*schema, *((name, tag.type) for name, tag in tags.items())])
    deltas = {name: "DELTA_BINARY_PACKED" for name in ("id", "ts") if name in schema.names}
    options = {
        "compression": "zstd",
        "column_encoding": deltas,
        "use_dictionary": [name for name in schema.names if name not in deltas],
    }
    files.create_dir(folder)
    pending = f"{folder}/.{uuid.uuid4().hex}.tmp"  # Readers pass over it.
    try:
        with parquet.ParquetWriter(pending, schema, filesystem=files, **options) as writer:
            for batch in batches:
                firsts = np.zeros(len(batch), np.int8)
                constants = [pa.array([tag], tag.type).take(firsts) for tag in tags.values()]
                writer.write_table(pa.table([*batch.columns, *constants], schema=schema))
        files.move(pending, f"{folder}/{_FILE}")
    except BaseException:
        with suppress(OSError):
            files.delete_file(pending)
        raise
