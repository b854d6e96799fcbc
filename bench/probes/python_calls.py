"""python_calls.py DATABASE FRAME_ID LIMIT_NS: prints the wall time of each call's first use."""

import io
import json
import sys
import time
from collections.abc import Callable

import matplotlib.pyplot as plt

import hookline
from hookline import plot

path, frame, limit_ns = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
capture = hookline.open(path)


def draw(chart: Callable[[hookline.Capture], object]) -> None:
    chart(capture)
    plt.savefig(io.BytesIO())
    plt.close()


calls: dict[str, Callable[[], object]] = {
    "open": lambda: hookline.open(path),
    "report": capture.report,
    "frames": capture.frames,
    "percentile": lambda: capture.percentile(99),
    "functions": capture.functions,
    "call_tree": capture.call_tree,
    "zones(frame=N)": lambda: capture.zones(frame=frame),
    "zone_batches, the first million": lambda: next(iter(capture.zone_batches())),
    "sql, a million rows": lambda: capture.sql("SELECT name, ts, dur FROM zone LIMIT 1000000"),
    "why": capture.why,
    "check": lambda: hookline.check(capture, max=limit_ns),
    "diff": lambda: hookline.diff(capture, path),
    "view(N)": lambda: capture.view(frame),
    "plot.frame_times": lambda: draw(plot.frame_times),
    "plot.tail": lambda: draw(plot.tail),
}
draw(lambda _: plt.plot([0]))  # Loading fonts is no part of any call.
times_s = {}
for name, call in calls.items():
    start_s = time.perf_counter()
    call()
    times_s[name] = time.perf_counter() - start_s
print(json.dumps(times_s))
