"""What recording every allocation costs, beside heaptrack."""

import json

from bench.builds import Variant
from bench.estimate import estimate
from bench.process import Command, run
from bench.subject import Subject
from bench.table import Row

MAX_SHARE_OF_PEER = 0.5
SIZE = 20


def measure(subject: Subject) -> list[Row]:
    if subject.workload.name != "lua":  # The others hardly allocate.
        return []
    hookline, trace = subject.toolchain.hookline, subject.scratch / "heap.hlt"
    plain = subject.build(Variant.PLAIN).command
    prefixes: dict[str, Command] = {
        "plain": [],
        "Hookline": [hookline, "record", "--heap", "-o", trace, "--"],
        "heaptrack": ["heaptrack", "-o", subject.scratch / "heaptrack"],
    }

    def steady_s(prefix: Command) -> tuple[float, float]:
        """Wall and CPU time. The difference between two lengths leaves out starting and naming."""
        short, long = (run([*prefix, *plain(size)]) for size in (1, SIZE + 1))
        return long.wall_s - short.wall_s, long.cpu_s - short.cpu_s

    def allocations() -> int:
        sql = "SELECT sum(allocations) AS count FROM heap_site"
        answer = run([hookline, "query", trace, sql, "--format", "json"])
        return int(json.loads(answer.stdout)[0]["count"])

    run([*prefixes["Hookline"], *plain(1)])
    in_short_run = allocations()
    rounds = [
        {name: steady_s(prefix) for name, prefix in prefixes.items()} for _ in range(subject.rounds)
    ]
    in_long_run = allocations()
    count = in_long_run - in_short_run

    rows = []
    for index, title in enumerate(("wall time", "CPU, all processes,")):
        own, peer = (
            estimate(1e9 * (each[name][index] - each["plain"][index]) / count for each in rounds)
            for name in ("Hookline", "heaptrack")
        )
        rows.append(
            Row(
                f"Heap: {title} added per allocation",
                own.in_unit("ns", 0),
                {"heaptrack": peer.in_unit("ns", 0)},
                "≤ half of heaptrack's",
                own.value <= MAX_SHARE_OF_PEER * peer.value,
            )
        )
    own_bytes, peer_bytes = (
        f"{path.stat().st_size / in_long_run:.2f}"
        for path in (trace, next(subject.scratch.glob("heaptrack.*")))
    )
    sizes = Row("Heap: trace bytes per allocation", own_bytes, {"heaptrack": peer_bytes}, "", None)
    return [*rows, sizes]
