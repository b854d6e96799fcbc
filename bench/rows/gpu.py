"""What the Vulkan layer's timeline adds to a frame on lavapipe. It is listed under `leaf`."""

import os
import select
import signal
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bench.builds import OUTPUT
from bench.captures import query
from bench.estimate import estimate
from bench.process import BenchError, Command, pinned_to_one_core, run
from bench.programs import ROOT
from bench.subject import Subject
from bench.table import Row

MAX_ADDED = 0.03
TURN_S = 0.08
TURNS = 8
LAUNCHES_PER_ROUND = 2
FEW_FRAMES = 5
PATIENCE_S = 30
MIN_TIMED_SHARE = 0.95
DRIVERS = Path("/usr/share/vulkan/icd.d")


@contextmanager
def _x_server() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1920x1080x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield ":" + _next_line(server)
        finally:
            server.terminate()


def _next_line(process: subprocess.Popen[bytes]) -> str:
    assert process.stdout
    is_ready = select.select([process.stdout], [], [], PATIENCE_S)[0]
    if line := process.stdout.readline().decode().strip() if is_ready else "":
        return line
    raise BenchError(f"no answer from {process.args!r}")


@contextmanager
def _player(command: Command) -> Iterator[subprocess.Popen[bytes]]:
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        command, bufsize=0, stdin=pipe, stdout=pipe, stderr=quiet, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def _finish(players: list[subprocess.Popen[bytes]]) -> None:
    """Each program exits at the end of its input, and its recorder then completes the trace."""
    for player in players:
        assert player.stdin
        player.stdin.close()
        os.killpg(player.pid, signal.SIGCONT)
    for player in players:
        with suppress(subprocess.TimeoutExpired):
            player.wait(PATIENCE_S)
        if player.returncode != 0:
            raise BenchError(f"{player.args!r} did not end well: status {player.returncode}")


def _require_timed(subject: Subject, trace: Path, frames: int) -> None:
    """A layer that did not load, or timed nothing, would seem to cost nothing."""
    timed = int(query(subject.toolchain, trace, "SELECT count(dur) FROM gpu_submission"))
    if timed < MIN_TIMED_SHARE * frames:
        raise BenchError(f"{trace.name} has {timed} timed submissions for {frames} frames")


def _frame_s(player: subprocess.Popen[bytes], frames: int) -> float:
    """It is stopped between turns, with its recorder, so that no work of theirs is another's."""
    assert player.stdin
    os.killpg(player.pid, signal.SIGCONT)
    player.stdin.write(b"%d\n" % frames)
    turn_s = float(_next_line(player))
    os.killpg(player.pid, signal.SIGSTOP)
    return turn_s / frames


def _launch(subject: Subject, commands: list[Command], traces: list[Path]) -> list[float]:
    """The first one's frame time, and what each of the others adds to it."""
    with ExitStack() as stack:
        players = [stack.enter_context(_player(command)) for command in commands]
        for player in players:
            _frame_s(player, FEW_FRAMES)
        frames = round(TURN_S / _frame_s(players[0], FEW_FRAMES)) + 1
        turns = []
        for turn in range(1 + TURNS):
            first = turn % len(players)
            times = {each: _frame_s(each, frames) for each in players[first:] + players[:first]}
            plain_s, *others_s = (times[each] for each in players)
            turns.append([plain_s, *(each / plain_s - 1 for each in others_s)])
        _finish(players)
    for trace in traces:
        _require_timed(subject, trace, FEW_FRAMES + (1 + TURNS) * frames)
    return [statistics.median(column) for column in zip(*turns[1:], strict=True)]


def _row(subject: Subject, name: str, start: Command, program: Command, spare_core: int) -> Row:
    traces = []

    def recorded(file: str, recorder_core: int, *options: str) -> Command:
        traces.append(subject.scratch / file)
        record: Command = [subject.toolchain.hookline, "record", "-o", traces[-1]]
        record = [*record, "--gpu", "--gpu-timeout", "100s", *options, "--"]
        pin = ["taskset", "--cpu-list"]
        return [*start, *pin, str(recorder_core), *record, *pin, str(core), *program]

    (core,) = os.sched_getaffinity(0)
    alone = ("--sample-rate", "off", "--scheduler", "off")
    commands = [
        [*start, *program],
        recorded("layer.hlt", spare_core, *alone),
        recorded("shared.hlt", core, *alone),
        recorded("whole.hlt", spare_core),
    ]
    launches = [
        _launch(subject, commands, traces) for _ in range(LAUNCHES_PER_ROUND * subject.rounds)
    ]
    added = [estimate(each[i] for each in launches) for i in range(1, len(commands))]
    return Row(
        f"GPU timeline, {name}; on the recorder's core; with samples and the scheduler",
        "; ".join(each.percent() for each in added),
        {"a plain frame": estimate(1e3 * each[0] for each in launches).in_unit("ms", 2)},
        f"≤ {MAX_ADDED:.0%}",
        added[0].value <= MAX_ADDED,
    )


def _programs(subject: Subject) -> dict[str, Command]:
    folder = OUTPUT / "vulkan"
    compiler = f"-DCMAKE_C_COMPILER={subject.toolchain.compiler('clang')}"
    source = ROOT / "examples/vulkan"
    run(["cmake", "-GNinja", "-S", source, "-B", folder, compiler, "-DCMAKE_BUILD_TYPE=Release"])
    run(["cmake", "--build", folder, "--target", "crowd"])
    cube = ["vkcube", "--present_mode", "0"]
    return {
        "vkcube 500 x 500": cube,
        "vkcube 1920 x 1080": [*cube, "--width", "1920", "--height", "1080"],
        "4,000 draws recorded each frame": [folder / "crowd", "1000000"],
    }


def measure(subject: Subject) -> list[Row]:
    if subject.workload.name != "leaf":
        return []
    programs = _programs(subject)
    turns = subject.toolchain.compile_probe(
        "turns.c", subject.scratch / "turns.so", "-shared", "-fPIC"
    )
    lavapipe = ":".join(map(str, DRIVERS.glob("lvp_icd*.json")))
    spare_core = min(os.sched_getaffinity(0))
    with pinned_to_one_core(), _x_server() as display:
        start = ["env", f"DISPLAY={display}", f"VK_ICD_FILENAMES={lavapipe}", f"LD_PRELOAD={turns}"]
        return [_row(subject, name, start, each, spare_core) for name, each in programs.items()]
