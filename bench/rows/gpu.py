"""What the Vulkan layer's timeline adds to vkcube's frames. It is listed under `leaf`."""

from pathlib import Path

from bench.estimate import estimate
from bench.process import Command, run
from bench.subject import Subject
from bench.table import Row

MAX_ADDED = 0.03
FEW_FRAMES = 20
FRAMES_BY_SIZE = {(500, 500): 1500, (1920, 1080): 300}
DRIVERS = Path("/usr/share/vulkan/icd.d")


def _frame_s(recorder: Command, size: tuple[int, int], frames: int) -> float:
    """By the difference of two runs, which leaves out starting and stopping."""
    lavapipe = ":".join(map(str, DRIVERS.glob("lvp_icd*.json")))
    start: Command = ["xvfb-run", "-a", "-s", "-noreset -screen 0 1920x1080x24"]
    cube = ["vkcube", "--present_mode", "0", "--width", str(size[0]), "--height", str(size[1])]
    short_s, long_s = (
        run([*start, "env", f"VK_ICD_FILENAMES={lavapipe}", *recorder, *cube, "--c", str(n)]).wall_s
        for n in (FEW_FRAMES, FEW_FRAMES + frames)
    )
    return (long_s - short_s) / frames


def _row(subject: Subject, size: tuple[int, int], frames: int) -> Row:
    record: Command = [subject.toolchain.hookline, "record", "-o", subject.scratch / "cube.hlt"]
    recorders: list[Command] = [
        [],
        [*record, "--gpu", "--sample-rate", "off", "--scheduler", "off", "--"],
        [*record, "--gpu", "--"],
    ]
    rounds = [[_frame_s(each, size, frames) for each in recorders] for _ in range(subject.rounds)]
    layer, whole = (estimate(times[i] / times[0] - 1 for times in rounds) for i in (1, 2))
    plain_ms = estimate(1e3 * times[0] for times in rounds)
    return Row(
        f"GPU timeline, vkcube {size[0]} x {size[1]}; with samples and the scheduler",
        f"{layer.percent()}; {whole.percent()}",
        {"a plain frame": plain_ms.in_unit("ms", 2)},
        f"≤ {MAX_ADDED:.0%}",
        layer.value <= MAX_ADDED,
    )


def measure(subject: Subject) -> list[Row]:
    sizes = FRAMES_BY_SIZE if subject.workload.name == "leaf" else {}
    return [_row(subject, size, frames) for size, frames in sizes.items()]
