"""How often `check` is right about a regression, with five runs a side. Listed under `box2d`."""

import json
from collections import Counter
from pathlib import Path

from bench.builds import PROBES
from bench.process import Command, run
from bench.programs import OURS
from bench.subject import Subject
from bench.table import Row

RUNS_A_SIDE = 5
TRIALS_A_ROUND = 4
PLANTED_PERCENT = 20
MAX_FALSE_ALARMS = 0.05
MIN_CAUGHT = 0.9
# With hitches the program decides the P99. Without, the machine does.
HITCH_EVERY = {"hitches": 40, "even frames": 0}


def _build(subject: Subject) -> Path:
    toolchain, workload, program = subject.toolchain, subject.workload, subject.scratch / "hitches"
    library = [source for source in workload.sources if source.parent != OURS]
    compiler: Command = [toolchain.compiler("clang++"), "-O2", toolchain.hookline_flag("clang++")]
    run([*compiler, *workload.compile_flags, *library, PROBES / "hitches.cpp", "-o", program])
    return program


def _trial(subject: Subject, program: Path, hitch_every: int) -> tuple[str, str]:
    """The verdicts on an identical build and on a slower one, from new runs that take turns."""
    hookline = subject.toolchain.hookline
    percents = {"baseline": 0, "same": 0, "slower": PLANTED_PERCENT}
    traces = {
        side: [subject.scratch / f"{side}-{i}.hlt" for i in range(RUNS_A_SIDE)] for side in percents
    }
    for i in range(RUNS_A_SIDE):
        for side, percent in percents.items():
            record: Command = [hookline, "record", "-o", traces[side][i], "--frame", "Tick"]
            run([*record, "--", program, str(hitch_every), str(percent)])
    baseline = subject.scratch / "baseline.json"
    check: Command = [hookline, "check", "--warm-up", "200"]
    run([*check, *traces["baseline"], "--save-baseline", baseline])

    def verdict(side: str) -> str:
        command: Command = [*check, *traces[side], "--baseline", baseline, "--format", "json"]
        return str(json.loads(run(command, statuses=(0, 1, 2)).stdout)[0]["verdict"])

    return verdict("same"), verdict("slower")


def _tally(verdicts: Counter[str]) -> str:
    return ", ".join(f"{verdicts[each]} {each}" for each in ("regressed", "cannot judge", "pass"))


def measure(subject: Subject) -> list[Row]:
    if subject.workload.name != "box2d":
        return []
    program, trials, rows = _build(subject), TRIALS_A_ROUND * subject.rounds, []
    for name, hitch_every in HITCH_EVERY.items():
        results = [_trial(subject, program, hitch_every) for _ in range(trials)]
        same, slower = (Counter(side) for side in zip(*results, strict=True))
        rows += [
            Row(
                f"check, identical builds, {name}",
                _tally(same),
                {},
                f"≤ {MAX_FALSE_ALARMS:.0%} regressed",
                same["regressed"] <= MAX_FALSE_ALARMS * trials,
            ),
            Row(
                f"check, P99 +{PLANTED_PERCENT}%, {name}",
                _tally(slower),
                {},
                f"≥ {MIN_CAUGHT:.0%} regressed",
                slower["regressed"] >= MIN_CAUGHT * trials,
            ),
        ]
    return rows
