"""Records captures with every function on, and reads values from them."""

import csv
from pathlib import Path

from bench.builds import Toolchain
from bench.process import Command, run

BOX2D_STEPS = 3100  # A little over 100 million zones.


def query(toolchain: Toolchain, database: Path, sql: str) -> str:
    output = run([toolchain.hookline, "query", database, sql, "--format", "csv"]).stdout
    return list(csv.reader(output.splitlines()))[1][0]


def record(toolchain: Toolchain, trace: Path, arguments: Command) -> Path:
    run([toolchain.hookline, "record", "-o", trace, "--enable", "*", *arguments])
    return trace
