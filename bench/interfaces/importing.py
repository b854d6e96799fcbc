"""What a capture holds, and what importing it costs."""

from pathlib import Path

from bench.builds import Toolchain
from bench.captures import query
from bench.interfaces.grid import Cell, at_most
from bench.process import run

MOST_MEGABYTES = 256
SIZES = {
    "Zones": "SELECT zones FROM capture",
    "Frames": "SELECT count(*) FROM frame",
    "Threads": "SELECT count(*) FROM thread",
    "Functions called": "SELECT count(*) FROM function_stats",
    "Samples and states": "SELECT (SELECT count(*) FROM sample) + count(*) FROM thread_state",
    "Counts, locks, flows and allocations": """SELECT (SELECT count(*) FROM counter) + count(*)
        + (SELECT count(*) FROM flow) + (SELECT count(*) FROM allocation) FROM lock""",
}


def measure(toolchain: Toolchain, trace: Path, database: Path) -> list[Cell]:
    imported = run([toolchain.hookline, "import", trace, "-o", database])
    sizes = {name: int(query(toolchain, database, sql)) for name, sql in SIZES.items()}
    return [
        *(at_most(name, size, None) for name, size in sizes.items()),
        at_most("Import, ms", 1e3 * imported.wall_s, None),
        at_most("Import's memory, MB", imported.max_resident_bytes / 1e6, MOST_MEGABYTES),
        at_most("Database, MB", database.stat().st_size / 1e6, None),
    ]
