"""Queries like the cookbook's, through `hookline query`."""

from functools import partial

from bench.builds import Toolchain
from bench.interfaces.grid import Cell, timed
from bench.interfaces.shapes import Capture
from bench.process import run

ZONES_OF_FRAME = """
    FROM frame f JOIN zone z ON z.thread_id = f.thread_id AND z.ts >= f.ts AND z.ts < f.ts + f.dur
    WHERE f.id = {frame}"""
QUERIES = {
    "The slowest frames": ("SELECT * FROM frame ORDER BY dur DESC LIMIT 10", None),
    "The most self time": ("SELECT * FROM function_stats ORDER BY self_dur DESC LIMIT 20", None),
    "One frame's zones": (f"SELECT count(*), max(z.dur) {ZONES_OF_FRAME}", 10),
    "One frame by function": (
        f"SELECT z.name, count(*), sum(z.self_dur) {ZONES_OF_FRAME} GROUP BY z.function_id",
        None,
    ),
    "The 100 slowest zones": ("SELECT * FROM zone ORDER BY dur DESC LIMIT 100", None),
    "The 100 slowest calls of F": (
        "SELECT * FROM zone WHERE name = '{busiest}' ORDER BY dur DESC LIMIT 100",
        200,
    ),
    "The callers of 10,000 calls of F": (
        """SELECT p.name, count(*) FROM (SELECT * FROM zone WHERE name = '{busiest}' LIMIT 10000) z
           JOIN zone p ON p.id = z.parent_id GROUP BY p.function_id""",
        None,
    ),
    "A sum over a million zones": ("SELECT sum(self_dur) FROM zone WHERE id <= 1000000", None),
    "The states of one frame": ("SELECT * FROM frame_state WHERE id = {frame}", None),
}


def measure(toolchain: Toolchain, capture: Capture) -> list[Cell]:
    def once(sql: str) -> float:
        filled = sql.format(frame=capture.frame_id, busiest=capture.busiest.replace("'", "''"))
        return run([toolchain.hookline, "query", capture.database, filled]).wall_s

    return [timed(name, partial(once, sql), most_ms) for name, (sql, most_ms) in QUERIES.items()]
