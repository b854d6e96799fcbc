"""Runs a command and measures it."""

import os
import select
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class BenchError(Exception):
    """A measurement could not be made. The message is for the user."""


@dataclass(frozen=True)
class Run:
    wall_s: float
    cpu_s: float  # Of the process and of every descendant that was waited for.
    max_resident_bytes: int
    stdout: str
    stderr: str


def run(
    command: Command,
    while_running: Callable[[int], None] | None = None,
    statuses: Sequence[int] = (0,),
) -> Run:
    """Raises unless it exits with one of `statuses`. `while_running` gets its process id."""
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start_s = time.perf_counter()
        try:
            child = subprocess.Popen(command, stdout=stdout, stderr=stderr)
        except OSError as error:
            raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
        if while_running:
            while_running(child.pid)
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = time.perf_counter() - start_s
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if child.returncode not in statuses:
            words = shlex.join(map(str, command))
            raise BenchError(f"{words} ended with status {child.returncode}\n{stderr.read()}")
        cpu_s = usage.ru_utime + usage.ru_stime
        return Run(wall_s, cpu_s, usage.ru_maxrss * 1024, stdout.read(), stderr.read())


def run_in_turns(commands: Sequence[Command]) -> list[float]:
    """The wall time of each, when they take short turns and so meet the same noise."""
    quiet, turn_s = subprocess.DEVNULL, 0.025
    times_s = [0.0] * len(commands)
    players: dict[int, tuple[subprocess.Popen[bytes], int]] = {}
    waiting = list(range(len(commands)))
    with ExitStack() as stack:
        while waiting:
            index = waiting.pop(0)
            start_s = time.perf_counter()
            if index not in players:
                child = subprocess.Popen(
                    commands[index], stdout=quiet, stderr=quiet, process_group=0
                )
                stack.callback(_end_group, child)
                players[index] = child, os.pidfd_open(child.pid)
                stack.callback(os.close, players[index][1])
            child, descriptor = players[index]
            os.killpg(child.pid, signal.SIGCONT)
            if not select.select([descriptor], [], [], turn_s)[0]:
                os.killpg(child.pid, signal.SIGSTOP)
                waiting.append(index)
            elif child.wait() != 0:
                raise BenchError(f"{commands[index][0]} ended with status {child.returncode}")
            times_s[index] += time.perf_counter() - start_s
    return times_s


def _end_group(leader: subprocess.Popen[bytes]) -> None:
    if leader.poll() is None:
        os.killpg(leader.pid, signal.SIGKILL)
        leader.wait()


def run_on_all_cores(commands: Iterable[Command]) -> list[Run]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(run, commands))


@contextmanager
def step(name: str) -> Iterator[None]:
    """Shows what is being measured, and then how long it took."""
    print(f"{name}...", end=" ", file=sys.stderr, flush=True)
    start_s = time.monotonic()
    yield
    print(f"{time.monotonic() - start_s:.0f} s", file=sys.stderr)


@contextmanager
def pinned_to_one_core() -> Iterator[None]:
    """Children inherit the pinning."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _tree_memory_bytes(pid: int) -> int:
    """Sums proportional set sizes, so that a page shared within the tree counts once."""
    total = 0
    process = Path("/proc", str(pid))
    with suppress(FileNotFoundError, ProcessLookupError):  # It may end at any moment.
        for line in (process / "smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                total += int(line.split()[1]) * 1024
        for children in process.glob("task/*/children"):
            total += sum(_tree_memory_bytes(int(child)) for child in children.read_text().split())
    return total


def peak_memory_bytes(command: Command) -> int:
    """The highest sample of the memory of the command and all its descendants."""
    samples = [0]

    def sample_until_exit(pid: int) -> None:
        while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            samples.append(_tree_memory_bytes(pid))
            time.sleep(0.005)

    run(command, sample_until_exit)
    return max(samples)
