"""The Python package's calls, in one process."""

import json

from bench.builds import PROBES, Toolchain
from bench.interfaces.grid import Cell, at_most
from bench.interfaces.shapes import Capture
from bench.process import run
from bench.programs import PYTHON


def measure(_: Toolchain, capture: Capture) -> list[Cell]:
    facts = (capture.database, capture.frame_id, capture.limit_ns)
    times_s = json.loads(run([PYTHON, PROBES / "python_calls.py", *map(str, facts)]).stdout)
    return [at_most(f"`{call}`", 1e3 * wall_s, None) for call, wall_s in times_s.items()]
