"""Judges the trace of one run of a suite."""

import json
from pathlib import Path
from typing import Any

from .workspace import FailureError, hookline

# The importer repairs bad nesting, but each repair leaves one of these rows. A stall loses nothing.
LOSSES = "SELECT reason, count(*) AS count FROM loss WHERE reason != 'stall' GROUP BY reason"

TOTALS = """
SELECT count(*) AS zones, max(depth) AS depth, sum(dur < 0 OR self_dur < 0) AS negative,
       sum(name = 'main' AND depth > 0) AS nested_mains,
       (SELECT count(*) FROM process) AS processes, (SELECT count(*) FROM thread) AS threads,
       (SELECT count(*) FROM function_stats WHERE calls > 0) AS functions,
       (SELECT count(*) FROM function WHERE was_off) AS switched
FROM zone"""

OUTSIDE_PARENT = """
SELECT count(*) AS count FROM zone AS child CROSS JOIN zone AS parent ON parent.id = child.parent_id
WHERE child.id % {stride} = 0 AND NOT (
  child.thread_id = parent.thread_id AND child.depth = parent.depth + 1
  AND child.ts >= parent.ts AND child.ts + child.dur <= parent.ts + parent.dur)"""

MOST_PARENTS_LOOKED_UP = 1_000_000


def check_trace(trace: Path, *, expect_switches: bool) -> str:
    def query(sql: str) -> Any:
        return json.loads(hookline("query", str(trace), sql, "--format", "json"))

    (totals,) = query(TOTALS)
    stride = 1 + totals["zones"] // MOST_PARENTS_LOOKED_UP
    counts = {f"{row['reason']} losses": row["count"] for row in query(LOSSES)} | {
        "negative durations": totals["negative"],
        "calls of main inside another zone": totals["nested_mains"],
        "zones outside their parent": query(OUTSIDE_PARENT.format(stride=stride))[0]["count"],
    }
    faults = [f"{count:,} {what}" for what, count in counts.items() if count]
    if totals["zones"] == 0:
        faults.append("no zones")
    if bool(totals["switched"]) != expect_switches:
        faults.append(f"{totals['switched']:,} functions that were off at some time")
    if faults:
        raise FailureError(f"{trace} has {', '.join(faults)}")
    return (
        "{zones:,} zones of {functions:,} functions, {depth} deep, "
        "in {threads:,} threads of {processes:,} processes"
    ).format(**totals)
