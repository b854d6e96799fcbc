"""data_frames.py CALL DATABASE: prints the wall time, CPU time and length of one first call."""

import json
import sqlite3
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import hookline

call, path = sys.argv[1:]
capture = hookline.open(path)
calls: dict[str, Callable[[], int]] = {
    "read_sql": lambda: len(pd.read_sql("SELECT * FROM zone", sqlite3.connect(path))),
    "numpy.ones": lambda: len(np.ones((capture.sql("SELECT zones FROM capture")["zones"][0], 7))),
    "zones": lambda: len(capture.zones()),
    "zone_batches": lambda: sum(map(len, capture.zone_batches())),
    "one frame's zones": lambda: len(capture.zones(frame=500)),
    "frames": lambda: len(capture.frames()),
    "functions": lambda: len(capture.functions()),
    "call_tree": lambda: len(capture.call_tree()),
    "why": lambda: len(capture.why()),
    "sql": lambda: len(capture.sql("SELECT name, ts, dur FROM zone LIMIT 1000000")),
    "view": lambda: len(capture.view(500).page),
}
start_s, start_cpu_s = time.perf_counter(), time.process_time()
length = calls[call]()
print(json.dumps([time.perf_counter() - start_s, time.process_time() - start_cpu_s, length]))
