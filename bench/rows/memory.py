"""The memory that recording adds, over all processes."""

from bench.builds import Variant
from bench.process import peak_memory_bytes
from bench.recorders import Hookline, Recorder, Uftrace, XrayFdr
from bench.subject import Subject
from bench.table import Row, megabytes

MAX_BYTES = 64e6 + 64e3  # Every workload has one thread.
LONGER = 4
MAX_GROWTH_BYTES = 4e6  # Sampling, and how far the recorder falls behind, vary this much.


def measure(subject: Subject) -> list[Row]:
    size = subject.workload.traced_size

    def added_bytes(recorder: Recorder, size: int) -> int:
        plain_bytes = peak_memory_bytes(subject.build(Variant.PLAIN).command(size))
        return peak_memory_bytes(recorder.fresh_command(size)) - plain_bytes

    short, long = (added_bytes(Hookline(subject), times * size) for times in (1, LONGER))
    peers = (XrayFdr(subject), Uftrace(subject))
    return [
        Row(
            f"Memory; on a run {LONGER} x as long",
            f"{megabytes(short)}; {megabytes(long)}",
            {peer.name: megabytes(added_bytes(peer, size)) for peer in peers},
            f"≤ {megabytes(MAX_BYTES)}, flat",
            max(short, long) <= MAX_BYTES and long - short <= MAX_GROWTH_BYTES,
        )
    ]
