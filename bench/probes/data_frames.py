"""data_frames.py DATABASE CALL: prints the wall time, CPU time and length of one first call."""

import json
import sqlite3
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import hookline

path, call = sys.argv[1:]
capture = hookline.open(path)
calls: dict[str, Callable[[], int]] = {
    "read_sql": lambda: len(pd.read_sql("SELECT * FROM zone", sqlite3.connect(path))),
    "numpy.ones": lambda: len(np.ones((capture.sql("SELECT zones FROM capture")["zones"][0], 7))),
    "zones": lambda: len(capture.zones()),
    "zone_batches": lambda: sum(map(len, capture.zone_batches())),
}
start_s, start_cpu_s = time.perf_counter(), time.process_time()
length = calls[call]()
print(json.dumps([time.perf_counter() - start_s, time.process_time() - start_cpu_s, length]))
