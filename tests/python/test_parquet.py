import re
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from pyarrow import fs

import hookline
from hookline import Capture

MANUAL = (Path(__file__).parents[2] / "docs/parquet.md").read_text()
P99_BY_COMMIT, DUCKDB_VIEW, SPARK_VIEW = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
HOSTILE = "../a=b/'c\" é"


@pytest.fixture
def expected(
    fast: Capture, slow: Capture, capture: Capture, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> list[tuple[str, int, int, int]]:
    """Exports three runs of two commits to ./runs."""
    monkeypatch.chdir(tmp_path)
    hookline.to_parquet(fast, "runs", commit="0123e45", host="ci-1")
    hookline.to_parquet(capture.path, "runs", commit="0123e45", host="ci-2")
    hookline.to_parquet(slow, "runs", commit=HOSTILE, host="ci-1", labels={"level": "castle"})
    pooled = pd.concat([fast.frames(), capture.frames()])["dur"]
    p99 = int(np.percentile(pooled, 99, method="inverted_cdf"))
    return [(HOSTILE, 1, 200, slow.percentile(99)), ("0123e45", 2, 250, p99)]


def test_p99_by_commit_on_duckdb(expected: object) -> None:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as engine:
        engine.sql(DUCKDB_VIEW)
        assert engine.sql(P99_BY_COMMIT).fetchall() == expected
        castle = "SELECT DISTINCT host, commit FROM frame WHERE labels['level'] = 'castle'"
        assert engine.sql(castle).fetchall() == [("ci-1", HOSTILE)]


@pytest.mark.spark
def test_p99_by_commit_on_spark(expected: object, monkeypatch: pytest.MonkeyPatch) -> None:
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.config("spark.sql.shuffle.partitions", "2").getOrCreate() as engine:
        engine.sql(SPARK_VIEW)
        assert [tuple(row) for row in engine.sql(P99_BY_COMMIT).collect()] == expected


def test_zones_arrive_whole(busy: Capture, tmp_path: Path) -> None:
    files = fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem())
    run = hookline.to_parquet(
        busy, "runs", commit="a", host="b", extra_tables=["zone", "counter"], filesystem=files
    )
    zones, stored = busy.zones(), pd.read_parquet(tmp_path / "runs/zone")
    pd.testing.assert_frame_equal(stored[zones.columns].astype(zones.dtypes.to_dict()), zones)
    assert (set(stored["run"]), set(stored["commit"])) == ({run}, {"a"})
    counters = pd.read_parquet(tmp_path / "runs/counter")
    assert (len(counters), counters["value"].dtype.name) == (0, "float64")


def test_a_second_export_replaces_the_first(capture: Capture, tmp_path: Path) -> None:
    hookline.to_parquet(capture, tmp_path, commit="old", host="b", extra_tables=["zone"])
    imported_anew = hookline.open(capture.path, frame="tick")
    hookline.to_parquet(imported_anew, tmp_path, commit="new", host="b")
    assert pd.read_parquet(tmp_path / "frame")["commit"].tolist() == ["new"] * 50
    tables = sorted(path.parts[-3] for path in tmp_path.rglob("*") if path.is_file())
    assert tables == sorted(hookline.parquet.TABLES)


def test_bad_names_and_places_are_refused(capture: Capture, tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="run names a folder"):
        hookline.to_parquet(capture, tmp_path, commit="a", host="b", run="../x")
    with pytest.raises(hookline.NoMatchError, match="no table 'zones'"):
        hookline.to_parquet(capture, tmp_path, commit="a", host="b", extra_tables=["zones"])
    assert not list(tmp_path.iterdir())
    with pytest.raises(hookline.ExportError, match="cannot export"):
        hookline.to_parquet(capture, capture.path, commit="a", host="b")


def test_what_would_mislead_is_refused(capture: Capture, tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="no local folder"):
        hookline.to_parquet(capture, "s3://bucket/runs", commit="a", host="b")
    with pytest.raises(TypeError, match="'commit': None"):
        hookline.to_parquet(capture, tmp_path, commit=None, host="b")  # type: ignore[arg-type]
